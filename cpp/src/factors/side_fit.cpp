#include "factors/side_fit.h"

#include <cmath>

#include "factors/embedding.h"

namespace fuserec {
namespace {

// First guesses, as shares of the ratings' variance.
constexpr float kOffsetVariance = 0.2f;
constexpr float kTasteVariance = 0.15f;
constexpr float kPreferenceVariance = 0.005f;
constexpr float kStartSize = 1;
constexpr int kStartFromEmbedding = 1;

float factor_variance(Index rank) { return std::sqrt(kTasteVariance / std::max(rank, 1)); }

}  // namespace

SideFit::SideFit(const Side& data, const Adjacency& adjacency, Index rank, FactorSide& side,
                 Execution& execution)
    : data_(data),
      adjacency_(adjacency),
      rank_(rank),
      side_(side),
      execution_(execution),
      scratch_(execution) {
  side.noise_scale.assign(data.size, 1);
  for (Index row = 0; row < data.size; ++row) side.degree.push_back(adjacency.degree(row));
}

void SideFit::prepare(const Panel& embedding, const std::vector<float>& lengths, Index other_traits,
                      Index width) {
  side_.embedding = embedding.to_grid(count(lengths));
  describe_history(data_.rated, lengths, side_);
  size_ = 1 + rank_ + other_traits;
  std::vector<float> first_variance(size_, kPreferenceVariance);
  first_variance[0] = kOffsetVariance;
  std::fill_n(first_variance.begin() + 1, rank_, factor_variance(rank_));
  prior_.emplace(data_, side_, std::move(first_variance), execution_);
  for (Panel* panel : {&mean_, &variance_, &design_}) {
    *panel = Panel(data_.size, width);
    execution_.poll();
  }
}

// Factors start from the embedding, as far as it goes: who rates what is close to who likes what.
void SideFit::start_cold(std::uint64_t seed) {
  const Index first = 2 + count(side_.feature_gain),
              n = std::min(rank_, side_.embedding.cols) * kStartFromEmbedding;
  const Panel& covariates = prior_->covariates();
  const float sd = kStartSize * std::sqrt(factor_variance(rank_));
  std::vector<float> squares(rank_);
  for (const Index row : data_.rated) {
    for (Index t = 0; t < n; ++t) squares[t] += square(covariates(row, first + t)) / count(data_.rated);
  }
  adjacency_.for_each_row(execution_, [&](Index row, int) {
    for (Index t = 0; t < rank_; ++t) {
      const float unit = squares[t] > 0 ? covariates(row, first + t) / std::sqrt(squares[t])
                                        : std::sqrt(3.0f) * scatter(seed + 1, row, t);
      mean_(row, 1 + t) = sd * unit;
    }
    refresh_design(row);
  });
}

void SideFit::start_warm(const FactorSide& warm) {
  mean_.assign(warm.mean);
  variance_.assign(warm.variance);
  side_.noise_scale = warm.noise_scale;
  prior_->resume(warm);
  adjacency_.for_each_row(execution_, [&](Index row, int) { refresh_design(row); });
}

void SideFit::refresh_design(Index row) {
  write_design(side_, rank_, mean_.row(row), features_of(data_.features, side_, row), design_.row(row));
  design_(row, design_.width() - 1) = mean_(row, 0);
}

void SideFit::update(const SideFit& other, RowLayout layout, Learning learning) {
  layout.size = size_;
  layout.design = &other.design_;
  layout.other_variance = &other.variance_;
  adjacency_.for_each_row(execution_, [&](Index row, int thread) {
    const Row problem{adjacency_.degree(row), adjacency_.edges.begin(row), adjacency_.others(row),
                      prior_->mean.row(row),  prior_->variance.row(row),   mean_.row(row),
                      prior_->step.row(row),  variance_.row(row)};
    update_row(layout, problem, scratch_[thread]);
  });
  if (learning != Learning::nothing) prior_->learn(variance_, learning == Learning::everything, mean_);
  adjacency_.for_each_row(execution_, [&](Index row, int) {
    std::copy_n(mean_.row(row) + 1, rank_, design_.row(row) + 1);
    design_(row, design_.width() - 1) = mean_(row, 0);
  });
}

void SideFit::finish(const SideFit& other) {
  prior_->store(side_);
  prior_.reset();
  side_.mean = mean_.to_grid(size_);
  side_.variance = variance_.to_grid(size_);
  fit_cold_prior(data_, side_, execution_);

  std::vector<double> squares(size_);
  for (const Index row : other.data_.rated) {
    for (Index t = 0; t < size_; ++t)
      squares[t] += other.adjacency_.degree(row) * square(other.design_(row, t));
  }
  for (const double total : squares) side_.design_square.push_back(float(total / count(adjacency_.other)));
}

}  // namespace fuserec
