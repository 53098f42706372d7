#include "factors/fold_in/row_fit.h"

#include <numeric>

#include "factors/likelihood/likelihood.h"

namespace fuserec {
namespace {

constexpr int kPasses = 3;

class RowSolver {
 public:
  RowSolver(const FactorModel& model, const FactorSide& side, const FactorSide& other_side,
            const RowView& prior, const std::vector<RowRating>& ratings)
      : model_(model),
        side_(side),
        prior_(prior),
        ratings_(ratings),
        size_(side.mean.cols),
        other_size_(other_side.mean.cols),
        design_(count(ratings), std::max(size_, other_size_) + 1),
        other_variance_(design_),
        own_(kParts, design_.width()),
        edges_(ratings.size()),
        cavities_(ratings.size()),
        target_noise_(ratings.size()),
        other_end_variance_(ratings.size()),
        positions_(ratings.size()),
        noise_scale_(prior.noise_scale) {
    std::iota(positions_.begin(), positions_.end(), 0);
    std::copy_n(prior.mean, size_, own_.row(kMean));
    for (const Index k : positions_) {
      const RowView& other = ratings[k].other;
      write_design(other_side, model.rank, other.mean, other.features, design_.row(k));
      std::copy_n(other.variance, other_size_, other_variance_.row(k));
    }
  }

  RowFit run() {
    for (int pass = 0; pass < kPasses; ++pass) {
      hear_other_side();
      if (pass == 0) guess_cavities();
      const NoiseEvidence evidence = match_ratings();
      if (pass > 0) noise_scale_ = evidence.next_scale(noise_scale_);
      update();
    }
    RowFit fit;
    fit.state.mean.assign(own_.row(kMean), own_.row(kMean) + size_);
    for (Index t = 0; t < size_; ++t)
      fit.state.variance.push_back(model_.variance_share * own_(kVariance, t));
    fit.state.noise_scale = noise_scale_;
    for (const Index k : positions_) fit.left_out.push_back(latent(k));
    if (model_.effects.empty()) return fit;
    hear_other_side();
    for (const Index k : positions_) {
      const float fitted = edges_[k].shift + dot(design_.row(k), own_.row(kMean), size_);
      const float shared = other_end_variance_[k] + cavities_[k].product_variance;
      fit.remainder.push_back({edges_[k].target - fitted, target_noise_[k]});
      fit.pair.push_back({0, shared, shared});
    }
    return fit;
  }

 private:
  enum Part { kMean, kVariance, kDesign, kSquares, kParts };

  Latent latent(Index k) const {
    const RowRating& rating = ratings_[k];
    return {cavities_[k].mean + rating.effect.mean, cavities_[k].variance + rating.effect.variance,
            model_.noise * noise_scale_ * rating.other.noise_scale};
  }

  void hear_other_side() {
    float *design = own_.row(kDesign), *squares = own_.row(kSquares);
    write_design(side_, model_.rank, own_.row(kMean), prior_.features, design);
    std::transform(design, design + other_size_, squares, square<float>);
    const Index factors_end = 1 + model_.rank;
    for (const Index k : positions_) {
      const float* other = ratings_[k].other.mean;
      edges_[k].shift = other[0] + dot(other + factors_end, design + factors_end, other_size_ - factors_end);
      other_end_variance_[k] = dot(other_variance_.row(k), squares, other_size_);
    }
  }

  void guess_cavities() {
    const float posterior_variance = dot(prior_.variance, side_.design_square.data(), size_);
    for (const Index k : positions_) {
      cavities_[k] = {edges_[k].shift + dot(design_.row(k), prior_.mean, size_),
                      other_end_variance_[k] + posterior_variance, 0};
    }
  }

  NoiseEvidence match_ratings() {
    const float pair_variance =
        !model_.effects.empty() && model_.effects[0].column < 0 ? model_.effects[0].prior_variance : 0;
    NoiseEvidence evidence;

    RatingBatch batch;
    for (Index begin = 0; begin < count(ratings_); begin += RatingBatch::kCapacity) {
      batch.size = std::min(RatingBatch::kCapacity, count(ratings_) - begin);
      for (Index q = 0, k = begin; q < batch.size; ++q, ++k) {
        Latent all = latent(k);
        all.variance += ratings_[k].own_variance;
        batch.set(q, ratings_[k].value, all);
      }
      linearize(model_.scale, batch);
      for (Index q = 0, k = begin; q < batch.size; ++q, ++k) {
        const RowRating& rating = ratings_[k];
        const float shared = other_end_variance_[k] + cavities_[k].product_variance + pair_variance;
        target_noise_[k] = batch.target_noise[q] + rating.effect.variance;
        edges_[k].target = batch.target[q] - rating.effect.mean;
        edges_[k].noise = target_noise_[k] + rating.own_variance + cavities_[k].product_variance +
                          (rating.repeats - 1) * shared + other_end_variance_[k];
        edges_[k].variance = 0;
        evidence += {batch.squared_error[q], batch.noise_share[q]};
      }
    }
    return evidence;
  }

  void update() {
    update_row(RowLayout{model_.rank, size_, &design_, &other_variance_, {edges_.data(), cavities_.data()}},
               Row{count(ratings_), positions_.data(), positions_.data(), prior_.mean, prior_.variance,
                   own_.row(kMean), own_.row(kVariance)},
               scratch_);
    for (const Index k : positions_) cavities_[k].variance += other_end_variance_[k];
  }

  const FactorModel& model_;
  const FactorSide& side_;
  const RowView& prior_;
  const std::vector<RowRating>& ratings_;
  const Index size_, other_size_;
  Panel design_, other_variance_, own_;
  std::vector<Edge> edges_;
  std::vector<Cavity> cavities_;
  std::vector<float> target_noise_;
  std::vector<float> other_end_variance_;  // It counts as noise here, as an Edge would round it.
  std::vector<Index> positions_;
  float noise_scale_;
  RowScratch scratch_;
};

}  // namespace

RowFit fit_row(const FactorModel& model, const FactorSide& side, const FactorSide& other_side,
               const RowView& prior, const std::vector<RowRating>& ratings) {
  return RowSolver(model, side, other_side, prior, ratings).run();
}

}  // namespace fuserec
