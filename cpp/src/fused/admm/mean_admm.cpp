#include "fused/admm/mean_admm.h"

#include <utility>

#include "linalg/dense.h"

namespace fuserec {

MeanAdmm::MeanAdmm(const Problem& problem, const Weights& weights, const Coefficients& start,
                   Execution& execution)
    : problem_(problem),
      weights_(weights),
      execution_(execution),
      loss_(problem, execution),
      omega_(problem.data),
      first_column_{0},
      x_(loss_.flatten(start)),
      force_(x_.size()),
      gamma_sum_(x_.size()),
      pairs_(loss_.columns().size()),
      scratch_(execution) {
  for (const Term& term : problem.design.terms()) {
    const Index width = term.rated.empty() ? 0 : term.features->cols;
    first_column_.push_back(first_column_.back() + width);
    inverses_.emplace_back(count(term.rated), width * width);
  }
  execution.for_each(count(pairs_), 1, [&](Index c, int) {
    const Column& column = loss_.columns()[c];
    pairs_[c].multiplier.resize(n_pairs(column.size));
    const double* x = x_.data() + column.first;
    const double total = std::accumulate(x, x + column.size, 0.0);
    for (Index k = 0; k < column.size; ++k) gamma_sum_[column.first + k] = column.size * x[k] - total;
  });
}

void MeanAdmm::anchor_at(const FusedState& point) {
  anchor_ = loss_.flatten(point.coefficients);
  omega_ = BlockMatrices(problem_.data, point.precision, problem_.block_runs, execution_);
  link_ends_ = Buckets(problem_.data.size(), 2 * count(omega_.links), [&](Index end) {
    return end % 2 == 0 ? omega_.links[end / 2].a : omega_.links[end / 2].b;
  });
  loss_.residuals(x_, residual_);
}

void MeanAdmm::balance() {
  std::vector<double> curvature;
  loss_.curvature(omega_, curvature);
  for (Index c = 0; c < count(pairs_); ++c) {
    const Column& column = loss_.columns()[c];
    const double* own = curvature.data() + column.first;
    const double typical = std::accumulate(own, own + column.size, 0.0) / column.size + 2 * kProximal;
    pairs_[c].balanced.balance();
    pairs_[c].rho = pairs_[c].balanced.share() * typical / column.size;
  }
  for (Index t = 0; t < count(inverses_); ++t) {
    if (!inverses_[t].values.empty()) invert_blocks(t);
  }
}

template <class Visit>
void MeanAdmm::for_row(Index rating, Visit visit) const {
  visit(rating, omega_.value[rating]);
  for (const Index* end = link_ends_.begin(rating); end != link_ends_.end(rating); ++end) {
    const BlockMatrices::Link& link = omega_.links[*end / 2];
    visit(link.a + link.b - rating, omega_.value[omega_.slot_of(*end / 2)]);
  }
}

PairPenalty MeanAdmm::penalty_of(const Column& column) const {
  const double weight = problem_.pair_weight(weights_, column.term);
  return {column.size, weight, weight, anchor_.data() + column.first, weights_.tau};
}

// An owner's block is F' Omega F over its ratings, plus the diagonal that the other terms add.
void MeanAdmm::invert_blocks(Index t) {
  const Term& term = problem_.design.terms()[t];
  const Index n = count(term.rated), width = term.features->cols;
  execution_.for_each(n, 8, [&](Index place, int thread) {
    const Index owner = term.rated[place], n_ratings = term.ratings->size(owner);
    std::vector<double>& scratch = scratch_[thread];
    scratch.assign(std::size_t(2) * n_ratings * width, 0.0);
    double *features = scratch.data(), *product = features + Offset(n_ratings) * width;
    for (Offset k = 0; k < n_ratings; ++k) {
      const Index r = term.ratings->begin(owner)[k];
      std::copy_n(term.features->row(term.partner[r]), width, features + k * width);
      for_row(r, [&](Index other, double omega) {
        if (term.owner[other] != owner) return;
        const double factor = problem_.weight(r) * omega * problem_.weight(other);
        const double* row = term.features->row(term.partner[other]);
        for (Index c = 0; c < width; ++c) product[k * width + c] += factor * row[c];
      });
    }
    double* block = inverses_[t].row(place);
    multiply_transposed(features, product, width, n_ratings, width, block);
    for (Index c = 0; c < width; ++c) {
      block[c * width + c] += term.ridge + 2 * kProximal + pairs_[first_column_[t] + c].rho * (n - 1);
    }
    invert_positive_definite(block, width);
  });
}

// Each owner sees the new values of those before it, so this loop is serial, as it is in the thesis.
double MeanAdmm::update_owners(Index t) {
  const Term& term = problem_.design.terms()[t];
  const Index n = count(term.rated), width = term.features->cols;
  const Column* columns = loss_.columns().data() + first_column_[t];
  std::vector<double> total(width), descent(width), step(width);
  for (Index c = 0; c < width; ++c) {
    total[c] = std::accumulate(x_.begin() + columns[c].first, x_.begin() + columns[c].first + n, 0.0);
  }
  double length = 0;
  for (Index place = 0; place < n; ++place) {
    if (place % 64 == 0) execution_.poll();
    const Index *first = term.ratings->begin(term.rated[place]), *last = term.ratings->end(term.rated[place]);
    for (Index c = 0; c < width; ++c) {
      const Offset k = columns[c].first + place;
      descent[c] = -term.ridge * x_[k] - 2 * kProximal * (x_[k] - anchor_[k]) - force_[k] -
                   pairs_[first_column_[t] + c].rho * (n * x_[k] - total[c] - gamma_sum_[k]);
    }
    for (const Index* r = first; r != last; ++r) {
      double weighted_residual = 0;
      for_row(*r, [&](Index other, double omega) { weighted_residual += omega * residual_[other]; });
      weighted_residual *= problem_.weight(*r);
      const double* row = term.features->row(term.partner[*r]);
      for (Index c = 0; c < width; ++c) descent[c] += weighted_residual * row[c];
    }
    for (Index c = 0; c < width; ++c) {
      step[c] = dot(inverses_[t].row(place) + c * width, descent.data(), width);
      x_[columns[c].first + place] += step[c];
      total[c] += step[c];
    }
    for (const Index* r = first; r != last; ++r) {
      residual_[*r] -= problem_.weight(*r) * dot(term.features->row(term.partner[*r]), step.data(), width);
    }
    length += dot(step.data(), descent.data(), width);
  }
  return length;
}

double MeanAdmm::update_pairs(Index c, int thread) {
  const Column& column = loss_.columns()[c];
  PairVariables& pairs = pairs_[c];
  const Index n = column.size;
  const double* x = x_.data() + column.first;
  double *force = force_.data() + column.first, *y = pairs.multiplier.data();
  std::vector<double>& old_force = scratch_[thread];
  old_force.assign(force, force + n);
  const double violation = ascend_pairs(penalty_of(column), x, pairs.rho, y, y, force) / square(pairs.rho);

  const double total = std::accumulate(x, x + n, 0.0);
  double movement = 0;
  for (Index k = 0; k < n; ++k) {
    const double sum = n * x[k] - total + (old_force[k] - force[k]) / pairs.rho;
    movement += square(sum - std::exchange(gamma_sum_[column.first + k], sum)) / n;
  }
  pairs.balanced.observe(violation, movement);
  return pairs.rho * violation;
}

double MeanAdmm::iterate() {
  double length = 0;
  for (Index t = 0; t < count(inverses_); ++t) {
    if (!inverses_[t].values.empty()) length += update_owners(t);
  }
  return length +
         execution_.sum(count(pairs_), 1, [&](Index c, int thread) { return update_pairs(c, thread); });
}

Coefficients MeanAdmm::fused_coefficients() {
  std::vector<double> fused = x_;
  execution_.for_each(count(pairs_), 1, [&](Index c, int) {
    const Column& column = loss_.columns()[c];
    FusedGroups groups;
    groups.find(penalty_of(column), pairs_[c].multiplier.data());
    groups.average(fused.data() + column.first);
  });
  return loss_.unflatten(fused);
}

}  // namespace fuserec
