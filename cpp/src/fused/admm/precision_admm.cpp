#include "fused/admm/precision_admm.h"

#include <cmath>

#include "fused/admm/entries.h"
#include "linalg/dense.h"

namespace fuserec {
namespace {

constexpr Index kEntryGrain = 64;
constexpr double kAmaShare = 0.1;  // AMA stops at this share of ADMM's own squared residuals.

// The positive root of  r w^2 - b w - 1/2,  without cancellation.
double positive_root(double b, double r) {
  const double root = std::sqrt(b * b + 2 * r);
  return b > 0 ? (b + root) / (2 * r) : 1 / (root - b);
}

}  // namespace

PrecisionAdmm::Residuals& PrecisionAdmm::Residuals::operator+=(const Residuals& other) {
  violation += other.violation;
  movement += other.movement;
  return *this;
}

PrecisionAdmm::PrecisionAdmm(const Problem& problem, const Weights& weights, const PrecisionMatrices& start,
                             Execution& execution)
    : problem_(problem),
      weights_(weights),
      execution_(execution),
      entries_(start.entries),
      omega_(problem.data, start, problem.block_runs, execution),
      node_of_(omega_.value.size()),
      pair_start_{0},
      scratch_(execution) {
  const Index n = problem.data.size(), n_items = problem.data.items.size;
  slots_ = Buckets(n_items + count(entries_), count(omega_.value), [&](Index slot) {
    return slot < n ? problem.data.ratings.item[slot] : n_items + omega_.links[slot - n].entry;
  });
  for (Index e = 0; e < n_items + count(entries_); ++e) {
    pair_start_.push_back(pair_start_.back() + n_pairs(slots_.size(e) + 1));
    for (Index k = 0; k < slots_.size(e); ++k) node_of_[slots_.begin(e)[k]] = first_node(e) + 1 + k;
  }
  multiplier_.resize(pair_start_.back());
  z_ = by_node(start, omega_);
  for (auto* values : {&y_, &target_, &force_}) values->resize(z_.size());
  ama_precision_ = 1e-4 / square(weights.pooled_variance);
}

std::vector<double> PrecisionAdmm::by_node(const PrecisionMatrices& matrices,
                                           const BlockMatrices& written_out) const {
  std::vector<double> values(first_node(n_entries()));
  for (Index e = 0; e < n_entries(); ++e) {
    values[first_node(e)] =
        on_diagonal(e) ? matrices.diagonal[e] : matrices.entries[e - count(matrices.diagonal)].shared;
  }
  for (Index slot = 0; slot < count(node_of_); ++slot) values[node_of_[slot]] = written_out.value[slot];
  return values;
}

void PrecisionAdmm::anchor_at(const PrecisionMatrices& point, const std::vector<double>& residual) {
  residual_ = residual;
  const PrecisionMatrices listed = with_entries(point, entries_);
  anchor_ = by_node(listed, BlockMatrices(problem_.data, listed, problem_.block_runs, execution_));
}

void PrecisionAdmm::balance() {
  // The curvature of -logdet/2 is about 1 / (2 omega_jj omega_ll).
  double log_total = 0;
  for (Index r = 0; r < problem_.data.size(); ++r) log_total += std::log(omega_.value[r]);
  balanced_.balance();
  rho_ = balanced_.share() * (0.5 * std::exp(-2 * log_total / problem_.data.size()) + 2 * kProximal);
}

void PrecisionAdmm::update_matrix(Index block, Scratch& scratch) {
  const Dataset& data = problem_.data;
  const Index begin = data.block_start[block], end = data.block_start[block + 1];
  const Index first_link = omega_.link_start[block], end_link = omega_.link_start[block + 1];
  const double r = rho_ + 2 * kProximal;
  const auto right_side = [&](Index slot, Index a, Index b) {
    const Index node = node_of_[slot];
    return rho_ * z_[node] - y_[node] + 2 * kProximal * anchor_[node] -
           0.5 * (residual_[a] * residual_[b] + problem_.product_correction(a, b));
  };

  // The ratings that may correlate form one dense matrix, and each of the others is a matrix of its own.
  auto& [members, position, matrix, values, product, ama] = scratch;
  members.clear();
  position.resize(end - begin);
  for (Index a = begin; a < end; ++a) {
    position[a - begin] = count(members);
    if (end_link > first_link && problem_.may_correlate[data.ratings.item[a]]) members.push_back(a);
    omega_.value[a] = positive_root(right_side(a, a, a), r);
  }
  const Index m = count(members);
  if (m == 0) return;
  matrix.resize(m * m);
  for (Index k = 0; k < m; ++k) matrix[k * m + k] = right_side(members[k], members[k], members[k]);
  for (Index k = first_link; k < end_link; ++k) {
    const BlockMatrices::Link& link = omega_.links[k];
    const Index a = position[link.a - begin], b = position[link.b - begin];
    matrix[a * m + b] = matrix[b * m + a] = right_side(omega_.slot_of(k), link.a, link.b);
  }

  values.resize(m);
  product.resize(m * m);
  symmetric_eigen(matrix.data(), m, values.data());
  for (Index k = 0; k < m; ++k) {
    const double root = std::sqrt(positive_root(values[k], r));
    for (Index c = 0; c < m; ++c) matrix[k * m + c] *= root;
  }
  multiply_transposed(matrix.data(), matrix.data(), m, m, m, product.data());

  for (Index k = 0; k < m; ++k) omega_.value[members[k]] = product[k * m + k];
  for (Index k = first_link; k < end_link; ++k) {
    const BlockMatrices::Link& link = omega_.links[k];
    omega_.value[omega_.slot_of(k)] = product[position[link.a - begin] * m + position[link.b - begin]];
  }
}

EntryProblem PrecisionAdmm::problem_of(Index entry) const {
  const Index p = slots_.size(entry), n_others = problem_.data.n_blocks() - p;
  const double fusion = weights_.precision_fusion, sparsity = on_diagonal(entry) ? 0 : weights_.sparsity;
  return {{p + 1, fusion, n_others * fusion, anchor_.data() + first_node(entry), weights_.tau},
          sparsity,
          n_others * sparsity,
          on_diagonal(entry) ? rho_ : 2 * rho_};
}

PrecisionAdmm::Residuals PrecisionAdmm::update_entry(Index entry, Scratch& scratch) {
  const Index p = slots_.size(entry), first = first_node(entry), *slots = slots_.begin(entry);
  double *z = z_.data() + first, *y = y_.data() + first, *target = target_.data() + first;
  target[0] = z[0];  // Omega is Z - U for those who did not rate it.
  for (Index k = 1; k <= p; ++k) target[k] = omega_.value[slots[k - 1]] + y[k] / rho_;
  std::vector<double>& moved = scratch.values;
  moved.resize(p + 1);
  scratch.ama.solve(problem_of(entry), target, ama_precision_, multiplier_.data() + pair_start_[entry],
                    force_.data() + first, moved.data());

  const double copies = on_diagonal(entry) ? 1 : 2;
  Residuals residuals;
  for (Index k = 0; k <= p; ++k) {
    if (on_diagonal(entry)) moved[k] = std::min(moved[k], problem_.largest_precision(weights_));
    const double gap = k == 0 ? 0 : omega_.value[slots[k - 1]] - moved[k];
    residuals += {copies * square(gap), copies * square(moved[k] - z[k])};
    z[k] = moved[k];
    y[k] += rho_ * gap;
  }
  return residuals;
}

double PrecisionAdmm::iterate() {
  execution_.for_each(problem_.data.n_blocks(), 4,
                      [&](Index block, int thread) { update_matrix(block, scratch_[thread]); });
  const Residuals residuals = execution_.sum(n_entries(), kEntryGrain, [&](Index entry, int thread) {
    return update_entry(entry, scratch_[thread]);
  });
  balanced_.observe(residuals.violation, residuals.movement);
  ama_precision_ = kAmaShare * (residuals.violation + residuals.movement) / count(z_);
  return rho_ * (residuals.violation + residuals.movement);
}

PrecisionMatrices PrecisionAdmm::fused_matrices() {
  std::vector<double> fused(z_.size());
  execution_.for_each(n_entries(), kEntryGrain, [&](Index e, int thread) {
    const EntryProblem entry = problem_of(e);
    const Index first = first_node(e), p = slots_.size(e);
    double* z = fused.data() + first;
    scratch_[thread].ama.fuse(entry, target_.data() + first, multiplier_.data() + pair_start_[e],
                              force_.data() + first, z);
    for (Index k = 0; k <= p && on_diagonal(e); ++k)
      z[k] = std::min(z[k], problem_.largest_precision(weights_));
    if (p == 0 || entry.pairs.first_weight > 0 || entry.first_sparsity > 0) return;
    // No penalty places the shared value, so it is the raters' median.
    std::vector<double> sorted(z + 1, z + 1 + p);
    std::nth_element(sorted.begin(), sorted.begin() + p / 2, sorted.end());
    z[0] = sorted[p / 2];
  });

  PrecisionMatrices matrices;
  const Index n = problem_.data.size();
  for (Index e = 0; e < n_entries(); ++e) {
    const double* z = fused.data() + first_node(e);
    const std::size_t n_own = matrices.own.size();
    for (Index k = 0; k < slots_.size(e); ++k) {
      const Index slot = slots_.begin(e)[k];
      if (z[k + 1] == z[0]) continue;
      const BlockMatrices::Link link = slot < n ? BlockMatrices::Link{slot, slot, e} : omega_.links[slot - n];
      matrices.own.push_back({link.a, link.b, z[k + 1]});
    }
    if (on_diagonal(e)) {
      matrices.diagonal.push_back(z[0]);
    } else if (z[0] != 0 || matrices.own.size() > n_own) {
      matrices.entries.emplace_back(entries_[e - count(matrices.diagonal)]).shared = z[0];
    }
  }
  std::sort(matrices.own.begin(), matrices.own.end());
  return matrices;
}

}  // namespace fuserec
