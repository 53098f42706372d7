// The part of PrecisionSolver that keeps its working set of entries.
#include "fused/precision/precision_solver.h"

namespace fuserec {

void PrecisionSolver::load(PrecisionMatrices matrices) {
  const Dataset& data = problem_.data;
  const Index n = data.size();
  omega_ = BlockMatrices(data, matrices, problem_.block_runs, execution_);
  entries_ = std::move(matrices.entries);
  point_.shared = std::move(matrices.diagonal);
  for (const PrecisionMatrices::Entry& entry : entries_) point_.shared.push_back(entry.shared);

  const Buckets& raters = data.items.ratings;
  const Buckets linked(count(entries_), count(omega_.links), [&](Index k) { return omega_.links[k].entry; });
  copy_start_.assign(raters.start.begin(), raters.start.end() - 1);
  for (const Index start : linked.start) copy_start_.push_back(n + start);
  const Index n_copies = copy_start_.back();
  copies_.resize(n_copies);
  stiff_copies_.resize(n_copies);
  for (auto* values : {&point_.covariance, &trial_.covariance, &trial_value_}) values->resize(n_copies);
  execution_.for_each(n_copies, 16384, [&](Index k, int) {
    const Index slot = k < n ? raters.members[k] : omega_.slot_of(linked.members[k - n]);
    const Index a = slot < n ? slot : omega_.links[slot - n].a,
                b = slot < n ? slot : omega_.links[slot - n].b;
    copies_[k] = {slot, a, b, problem_.product_correction(a, b)};
  });
  point_.split.assign(point_.shared.size(), 0);
  for (Index r = 0; r < n; ++r)
    point_.split[data.ratings.item[r]] |= omega_.value[r] != point_.shared[data.ratings.item[r]];
  for (Index k = 0; k < count(omega_.links); ++k) {
    const Index entry = data.items.size + omega_.links[k].entry;
    if (omega_.value[omega_.slot_of(k)] != point_.shared[entry]) point_.split[entry] = 1;
  }
  block_order_.resize(data.n_blocks());
  std::iota(block_order_.begin(), block_order_.end(), 0);
  const auto n_links = [&](Index block) { return omega_.link_start[block + 1] - omega_.link_start[block]; };
  std::stable_sort(block_order_.begin(), block_order_.end(),
                   [&](Index a, Index b) { return n_links(a) > n_links(b); });
  for (Point* point : {&point_, &trial_}) {
    point->rank.resize(data.n_blocks());
    point->leading.resize(n);
  }
  invert(point_, omega_.value);
}

PrecisionMatrices PrecisionSolver::matrices() const {
  const Index n_items = problem_.data.items.size;
  PrecisionMatrices matrices;
  matrices.diagonal.assign(point_.shared.begin(), point_.shared.begin() + n_items);
  for (Index e = 0; e < count(point_.shared); ++e) {
    const std::size_t n_own = matrices.own.size();
    for (Index k = 0; point_.split[e] && k < n_raters(e); ++k) {
      const Copy& copy = copies_of(e)[k];
      if (omega_.value[copy.slot] != point_.shared[e])
        matrices.own.push_back({copy.a, copy.b, omega_.value[copy.slot]});
    }
    if (e < n_items || n_raters(e) == 0 || (point_.shared[e] == 0 && matrices.own.size() == n_own)) continue;
    matrices.entries.push_back(
        {entries_[e - n_items].item_a, entries_[e - n_items].item_b, n_raters(e), point_.shared[e]});
  }
  std::sort(matrices.own.begin(), matrices.own.end());
  return matrices;
}

void PrecisionSolver::update_working_set(KktScreening& screen, const std::vector<double>& residual,
                                         const Weights& weights) {
  PrecisionMatrices kept = matrices();
  screen.measure(omega_, residual);
  const auto added = screen.violators(kept.entries, penalty_of(problem_.data.items.size, weights));
  const bool nearly_all_in_use = 10 * kept.entries.size() >= 9 * entries_.size();
  if (nearly_all_in_use && std::includes(entries_.begin(), entries_.end(), added.begin(), added.end()))
    return;
  const auto first_added = kept.entries.insert(kept.entries.end(), added.begin(), added.end());
  std::inplace_merge(kept.entries.begin(), first_added, kept.entries.end());
  load(std::move(kept));
}

}  // namespace fuserec
