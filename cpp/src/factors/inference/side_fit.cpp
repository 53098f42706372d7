#include "factors/inference/side_fit.h"

#include <cmath>

#include "data/embedding.h"
#include "factors/prior/cold_prior.h"

namespace fuserec {
namespace {

// First guesses, as shares of the ratings' variance. Taste starts high: a factor that has shrunk away does
// not come back.
constexpr float kTasteVariance = 0.6f;
constexpr float kPreferenceVariance = 0.005f;
constexpr float kPrunedVariance = 1e-6f;

float factor_variance(Index rank) { return std::sqrt(kTasteVariance / std::max(rank, 1)); }

}  // namespace

SideFit::SideFit(const Side& data, const Adjacency& adjacency, Index rank, FactorSide& side,
                 Execution& execution)
    : data_(data),
      adjacency_(adjacency),
      rank_(rank),
      side_(side),
      execution_(execution),
      noise_gradient_(data.size),
      scratch_(execution) {
  for (Index row = 0; row < data.size; ++row) side.degree.push_back(adjacency.degree(row));
}

void SideFit::prepare(const Panel& embedding, const std::vector<float>& lengths, Index other_interactions,
                      Index width, float offset_variance, bool with_factors) {
  with_factors_ = with_factors;
  side_.embedding = embedding.to_grid(count(lengths));
  describe_history(data_.rated, lengths, side_);
  size_ = 1 + rank_ + other_interactions;
  side_.mean = side_.variance = Grid<float>(data_.size, size_);
  std::vector<float> first_variance(size_, kPreferenceVariance);
  first_variance[0] = offset_variance;
  std::fill_n(first_variance.begin() + 1, rank_, with_factors ? factor_variance(rank_) : kPrunedVariance);
  prior_.emplace(data_, side_, std::move(first_variance), execution_);
  for (Panel* panel : {&mean_, &variance_, &design_}) {
    *panel = Panel(data_.size, width);
    execution_.poll();
  }
}

void SideFit::start_cold(std::uint64_t seed) {
  const float reach = std::sqrt(3 * factor_variance(rank_));
  adjacency_.for_each_row(execution_, [&](Index row, int) {
    for (Index t = 1; with_factors_ && t <= rank_; ++t) mean_(row, t) = reach * scatter(seed, row, t);
    refresh_design(row);
  });
}

void SideFit::start_warm(const FactorSide& warm) {
  mean_.assign(warm.mean);
  prior_->resume(warm);
  adjacency_.for_each_row(execution_, [&](Index row, int) { refresh_design(row); });
}

void SideFit::refresh_design(Index row) {
  write_design(side_, rank_, mean_.row(row), features_of(data_.features, side_, row), design_.row(row));
}

// The mean over the edges.
std::vector<float> SideFit::mean_variance() const {
  const Panel total =
      transposed_product(variance_, 1 + rank_, kLine, execution_, [&](Index begin, Index end, float* out) {
        for (Index row = begin; row < end; ++row, out += kLine)
          *out = float(adjacency_.degree(row)) / count(adjacency_.other);
      });
  return total.to_grid(1).values;
}

void SideFit::update_rows(const SideFit& other, Messages messages) {
  const std::vector<float> design_variance = other.mean_variance();
  const RowLayout layout{rank_, size_, &other.design_, &other.variance_, messages, design_variance.data()};
  adjacency_.for_each_row(execution_, [&](Index row, int thread) {
    const Row problem{adjacency_.degree(row), adjacency_.edges.begin(row), adjacency_.others(row),
                      prior_->mean.row(row),  prior_->variance.row(row),   mean_.row(row),
                      variance_.row(row)};
    noise_gradient_[row] = update_row(layout, problem, scratch_[thread]);
    std::copy_n(mean_.row(row) + 1, rank_, design_.row(row) + 1);
  });
}

void SideFit::learn_prior(const SideFit& other, bool with_variances) {
  std::vector<NoiseGradient> as_noise;
  if (with_variances) {
    const Panel totals = transposed_product(other.variance_, 1 + rank_, kLine, execution_,
                                            [&](Index begin, Index end, float* out) {
                                              for (Index row = begin; row < end; ++row, out += kLine) {
                                                out[0] = other.noise_gradient_[row].slope_square;
                                                out[1] = other.noise_gradient_[row].curvature;
                                              }
                                            });
    as_noise.resize(size_);
    for (Index t = 1; t <= rank_; ++t) as_noise[t] = {totals(t, 0), totals(t, 1)};
  }
  prior_->learn(mean_, variance_, as_noise);
}

void SideFit::store() {
  adjacency_.for_each_row(execution_, [&](Index row, int) {
    std::copy_n(mean_.row(row), size_, side_.mean.row(row));
    std::copy_n(variance_.row(row), size_, side_.variance.row(row));
  });
  prior_->store(side_);
}

void SideFit::restore() {
  prior_.reset();
  mean_.assign(side_.mean);
  variance_.assign(side_.variance);
  adjacency_.for_each_row(execution_, [&](Index row, int) { refresh_design(row); });
}

void SideFit::finish(const SideFit& other, float variance_share) {
  for (float& variance : side_.variance.values) variance *= variance_share;

  // Each side answers for half of the variance that comes from both being uncertain.
  std::vector<double> squares(size_);
  for (const Index row : other.data_.rated) {
    for (Index t = 0; t < size_; ++t) {
      const float posterior_variance =
          t >= 1 && t <= rank_ ? variance_share * other.variance_(row, t) / 2 : 0;
      squares[t] += other.adjacency_.degree(row) * (square(other.design_(row, t)) + posterior_variance);
    }
  }
  for (const double total : squares) side_.design_square.push_back(float(total / count(adjacency_.other)));
  fit_cold_prior(data_, {other.adjacency_, other.design_}, side_, execution_);
}

}  // namespace fuserec
