#include "fused/precision/kkt_screening.h"

#include <utility>

#include "fused/precision/block_inverse.h"

namespace fuserec {

KktScreening::Survey& KktScreening::Survey::operator+=(const Survey& other) {
  largest_sum = std::max(largest_sum, other.largest_sum);
  largest_gradient = std::max(largest_gradient, other.largest_gradient);
  n_pairs += other.n_pairs;
  squared_raters += other.squared_raters;
  return *this;
}

KktScreening::KktScreening(const Problem& problem, Execution& execution)
    : problem_(problem),
      execution_(execution),
      pairs_(*problem.shared.pairs),
      negative_gradient_(pairs_.size()),
      scratch_(execution) {}

void KktScreening::measure(const BlockMatrices& omega, const std::vector<double>& residual) {
  const Buffer<float>* implied = problem_.shared.implied_correlation.get();
  PerThread<BlockInverse> inverses(execution_);
  execution_.for_each(problem_.data.n_blocks(), 8, [&](Index block, int thread) {
    const Index begin = pairs_.block_start[block], end = pairs_.block_start[block + 1];
    const bool correlated = omega.link_start[block + 1] > omega.link_start[block];
    BlockInverse& covariance = inverses[thread];
    if (correlated) covariance.compute(omega, omega.value.data(), block);
    for (Index a = begin; a < end; ++a) {
      float* gradient = negative_gradient_.data() + pairs_.row_start[a];
      const Index rating = pairs_.ratings[a];
      for (Index b = a + 1; b < end; ++b) {
        const double product = residual[rating] * residual[pairs_.ratings[b]];
        *gradient++ = static_cast<float>((correlated ? covariance(rating, pairs_.ratings[b]) : 0) - product);
      }
    }
    for (Offset pair = pairs_.row_start[begin]; implied && pair < pairs_.row_start[end]; ++pair)
      negative_gradient_[pair] -= (*implied)[pair];
  });
}

template <class Visit>
void KktScreening::for_negative_gradients(Index candidate, Visit visit) const {
  for (const Index* k = pairs_.by_item.begin(candidate); k != pairs_.by_item.end(candidate); ++k) {
    const Index* partner = pairs_.candidate.data() + *k + 1;
    for (Offset pair = pairs_.row_start[*k]; pair < pairs_.row_start[*k + 1]; ++pair)
      visit(*partner++, negative_gradient_[pair]);
  }
}

void KktScreening::tally_row(Index candidate, Scratch& scratch) const {
  scratch.tally.resize(pairs_.items.size());
  for (const Index partner : scratch.touched) scratch.tally[partner] = {};
  scratch.touched.resize(pairs_.items.size() + 1);
  Index n_touched = 0;
  Index* touched = scratch.touched.data();
  for_negative_gradients(candidate, [&, tallies = scratch.tally.data()](Index partner, float gradient) {
    Tally& tally = tallies[partner];
    touched[n_touched] = partner;
    n_touched += tally.n_raters++ == 0;
    tally.sum += gradient;
    tally.largest = std::max(tally.largest, std::abs(gradient));
  });
  scratch.touched.resize(n_touched);
}

KktScreening::Survey KktScreening::survey() {
  return execution_.sum(count(pairs_.items), 4, [&](Index candidate, int thread) {
    tally_row(candidate, scratch_[thread]);
    Survey survey;
    for (const Index partner : scratch_[thread].touched) {
      const Tally& tally = scratch_[thread].tally[partner];
      survey += {std::abs(tally.sum), tally.largest, double(tally.n_raters), square(double(tally.n_raters))};
    }
    return survey;
  });
}

std::vector<PrecisionMatrices::Entry> KktScreening::violators(
    const std::vector<PrecisionMatrices::Entry>& active, const EntryPenalty& penalty) {
  using Entry = PrecisionMatrices::Entry;
  std::vector<std::vector<Entry>> found(pairs_.items.size());
  execution_.for_each(count(pairs_.items), 4, [&](Index candidate, int thread) {
    Scratch& scratch = scratch_[thread];
    tally_row(candidate, scratch);
    std::vector<Entry>& row = found[candidate];
    const auto entry_with = [&](Index partner) {
      return Entry{pairs_.items[candidate], pairs_.items[partner], scratch.tally[partner].n_raters, 0};
    };
    std::vector<Index> undecided;
    for (const Index partner : scratch.touched) {
      const Tally& tally = scratch.tally[partner];
      const double share = std::abs(tally.sum) / penalty.n_users;
      const bool moves_together = share > penalty.sparsity;
      const bool none_leaves =
          tally.largest <= penalty.sparsity || penalty.keeps_fused(tally.largest + share, tally.n_raters);
      if (!moves_together && none_leaves) continue;
      if (std::binary_search(active.begin(), active.end(), entry_with(partner))) continue;
      moves_together ? row.push_back(entry_with(partner)) : undecided.push_back(partner);
    }

    if (!undecided.empty()) {
      std::vector<Index>& place = scratch.undecided_place;
      place.resize(pairs_.items.size(), -1);
      scratch.undecided_gradients.assign(undecided.size(), {});
      for (Index k = 0; k < count(undecided); ++k) place[undecided[k]] = k;
      for_negative_gradients(candidate, [&](Index partner, float gradient) {
        if (place[partner] >= 0) scratch.undecided_gradients[place[partner]].push_back(gradient);
      });
      for (const Index partner : undecided) {
        const Index p = scratch.tally[partner].n_raters;
        scratch.prox.weighted_target.swap(scratch.undecided_gradients[std::exchange(place[partner], -1)]);
        scratch.prox.weight.assign(p, 1.0);
        scratch.zeros.assign(p, 0.0);
        scratch.moved.resize(p);
        scratch.prox.step(penalty, scratch.zeros.data(), p, 0, scratch.moved.data());
        if (scratch.moved != scratch.zeros) row.push_back(entry_with(partner));
      }
    }
    std::sort(row.begin(), row.end());
  });
  std::vector<Entry> all;
  for (const std::vector<Entry>& row : found) all.insert(all.end(), row.begin(), row.end());
  return all;
}

}  // namespace fuserec
