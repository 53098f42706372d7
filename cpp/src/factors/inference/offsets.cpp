#include "factors/inference/offsets.h"

namespace fuserec {
namespace {

constexpr int kPasses = 2;
// The usual variance of a side's offsets, and the number of ratings that this guess is worth.
constexpr double kUsualVariance = 0.15, kUsualStrength = 10;
constexpr double kLeastVariance = 0.002;
constexpr Index kRatingsPerChunk = 1 << 15;

// Over rows, each weighing one less than its number of ratings.
struct RowSums {
  double products = 0;  // The mean product of two of the row's values, which estimates the offsets' variance.
  double scatter = 0;   // The variance of its values, which estimates that of the noise.
  double weight = 0;
  void operator+=(const RowSums& other) {
    products += other.products;
    scatter += other.scatter;
    weight += other.weight;
  }
};

// The offsets of one side. Each is shrunk as if its row had `shrinkage_` more ratings at the mean.
class Levels {
 public:
  Levels(const Side& side, std::vector<float>& residual, Execution& execution)
      : ratings_(side.ratings),
        residual_(residual),
        execution_(execution),
        level_(side.size),
        grain_(1 + Offset(kRatingsPerChunk) * side.size / count(residual)) {}

  // One step of backfitting, with the shrinkage from the method of moments. Returns the offsets' variance.
  float update() {
    const RowSums sums = execution_.sum(count(level_), grain_, [&](Index row, int) {
      const double n = ratings_.size(row);
      double total = 0, squares = 0;
      for (const Index* r = ratings_.begin(row); r != ratings_.end(row); ++r) {
        total += residual_[*r] += level_[row];
        squares += square(residual_[*r]);
      }
      level_[row] = float(total);
      return n < 2 ? RowSums{} : RowSums{(square(total) - squares) / n, squares - square(total) / n, n - 1};
    });
    const double variance = std::max(
        (sums.products + kUsualStrength * kUsualVariance) / (sums.weight + kUsualStrength), kLeastVariance);
    shrinkage_ = float((sums.scatter + kUsualStrength * (1 - kUsualVariance)) /
                       (sums.weight + kUsualStrength) / variance);
    execution_.for_each(count(level_), grain_, [&](Index row, int) {
      level_[row] /= ratings_.size(row) + shrinkage_;
      for (const Index* r = ratings_.begin(row); r != ratings_.end(row); ++r) residual_[*r] -= level_[row];
    });
    return float(variance);
  }

  const std::vector<float>& levels() const { return level_; }
  // The leverage h of one of the row's ratings, as h / (1 - h).
  double odds(Index row) const { return 1 / (ratings_.size(row) - 1 + shrinkage_); }

 private:
  const Buckets& ratings_;
  std::vector<float>& residual_;
  Execution& execution_;
  std::vector<float> level_;
  const Offset grain_;
  float shrinkage_ = 0;
};

}  // namespace

Offsets::Offsets(const Dataset& data, const RatingScale& scale, Execution& execution)
    : residual(data.size()) {
  execution.for_each(data.size(), kRatingsPerChunk,
                     [&](Index r, int) { residual[r] = encode(scale, data.ratings.value[r]); });
  Levels users(data.users, residual, execution), items(data.items, residual, execution);
  for (int pass = 0; pass < kPasses; ++pass) {
    item_variance = items.update();
    user_variance = users.update();
  }
  of_users = users.levels();
  leave_one_out_error = execution.sum(data.size(), kRatingsPerChunk, [&](Index r, int) {
    return square(residual[r] * (1 + users.odds(data.ratings.user[r]) + items.odds(data.ratings.item[r])));
  }) / data.size();
}

}  // namespace fuserec
