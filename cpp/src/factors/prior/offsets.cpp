#include "factors/prior/offsets.h"

namespace fuserec {
namespace {

constexpr int kPasses = 3;
constexpr double kFirstShrinkage = 5;
constexpr Index kRatingsPerChunk = 1 << 15;

struct Sums {
  double squares = 0, determined = 0;
  void operator+=(const Sums& other) {
    squares += other.squares;
    determined += other.determined;
  }
};

// The levels of one side. A level is shrunk as if its row had `shrinkage` more ratings at the mean.
class Levels {
 public:
  explicit Levels(const Side& side) : side_(side), level_(side.size) {}

  // One step of backfitting. The shrinkage then follows by MacKay's rule.
  void update(std::vector<float>& residual, double noise, Execution& execution) {
    shrinkage_ = next_shrinkage_;
    const Buckets& ratings = side_.ratings;
    const Sums sums = execution.sum(side_.size, 1 + Offset(kRatingsPerChunk) * side_.size / count(residual),
                                    [&](Index row, int) {
                                      const double n = ratings.size(row);
                                      double total = n * level_[row];
                                      for (const Index* r = ratings.begin(row); r != ratings.end(row); ++r)
                                        total += residual[*r];
                                      const float step = float(total / (n + shrinkage_)) - level_[row];
                                      level_[row] += step;
                                      for (const Index* r = ratings.begin(row); r != ratings.end(row); ++r)
                                        residual[*r] -= step;
                                      return Sums{square(level_[row]), n / (n + shrinkage_)};
                                    });
    next_shrinkage_ = std::max(noise * sums.determined / (sums.squares + 1e-9), 0.1);
  }

  // The leverage h of one of the row's ratings, as h / (1 - h).
  double odds(Index row) const { return 1 / (side_.ratings.size(row) - 1 + shrinkage_); }

 private:
  const Side& side_;
  std::vector<float> level_;
  double shrinkage_ = kFirstShrinkage, next_shrinkage_ = kFirstShrinkage;
};

}  // namespace

Offsets::Offsets(const Dataset& data, const RatingScale& scale, Execution& execution)
    : residual(data.size()) {
  execution.for_each(data.size(), kRatingsPerChunk,
                     [&](Index r, int) { residual[r] = encode(scale, data.ratings.value[r]); });
  Levels users(data.users), items(data.items);
  const auto left_out = [&](Index r) {
    return residual[r] * (1 + users.odds(data.ratings.user[r]) + items.odds(data.ratings.item[r]));
  };
  const auto mean_over_ratings = [&](auto term) {
    return execution.sum(data.size(), kRatingsPerChunk, term) / data.size();
  };
  double noise = 1;
  for (int pass = 0; pass < kPasses; ++pass) {
    if (pass > 0) noise = mean_over_ratings([&](Index r, int) { return residual[r] * left_out(r); });
    items.update(residual, noise, execution);
    users.update(residual, noise, execution);
  }
  leave_one_out_error = mean_over_ratings([&](Index r, int) { return square(left_out(r)); });
}

}  // namespace fuserec
