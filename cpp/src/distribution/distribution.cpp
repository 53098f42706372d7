// Model::predict_distribution and Model::predict_interval.
#include "distribution/level_model.h"
#include "explain/taste_sources.h"
#include "predict/extend.h"
#include "support/require.h"

namespace fuserec {
namespace {

// The z for which a standard normal lies within -z and z with this chance.
double normal_half_width(double chance) {
  double low = 0, high = 40;
  for (int step = 0; step < 64; ++step)
    (std::erfc((low + high) / 2 / std::sqrt(2.0)) > 1 - chance ? low : high) = (low + high) / 2;
  return high;
}

}  // namespace

Distributions Model::predict_distribution(const Pairs& pairs, PredictOptions options,
                                          const Additions& additions) const {
  const Dataset& data = *state_->data;
  options.with_std = true;
  const Predictions predicted = predict(pairs, options, additions);
  Execution execution(options.runtime);
  const LevelModel& model = state_->level_model.get(*state_, execution);
  require(model.size() > 0, "the ratings do not lie on a scale of at most ", kMostLevels,
          " levels, so there is no chance per level: use predict_interval");
  const Extension extension = extend(data, additions);

  Distributions result{model.levels(), Matrix(count(pairs.user), model.size())};
  data.restore_units(result.levels);
  execution.for_chunks(count(pairs.user), 512, [&](Offset begin, Offset end, int) {
    float user_counts[kMostLevels], item_counts[kMostLevels];
    for (Index row = Index(begin); row < end; ++row) {
      const Index user = pairs.user[row];
      if (extension.find_history(user) < 0) {
        model.count_levels(Role::user, user, user_counts);
      } else if (row == begin || user != pairs.user[row - 1]) {
        std::fill_n(user_counts, model.size(), 0.0f);
        for (const Rated& rated : ratings_of(data, extension, user))
          ++user_counts[model.level_of(rated.value)];
      }
      model.count_levels(Role::item, pairs.item[row], item_counts);
      model.predict((predicted.mean[row] - data.centre) / data.scale, predicted.std[row] / data.scale,
                    user_counts, item_counts, result.chances.row(row));
    }
  });
  return result;
}

Intervals Model::predict_interval(const Pairs& pairs, double level, PredictOptions options,
                                  const Additions& additions) const {
  require(level > 0 && level < 1, "level must lie strictly between 0 and 1, not ", level);
  options.with_std = true;
  const Predictions predicted = predict(pairs, options, additions);
  const double half_width = normal_half_width(level);
  Intervals intervals;
  for (Index row = 0; row < count(predicted.mean); ++row) {
    intervals.low.push_back(
        std::clamp(predicted.mean[row] - half_width * predicted.std[row], state_->lowest, state_->highest));
    intervals.high.push_back(
        std::clamp(predicted.mean[row] + half_width * predicted.std[row], state_->lowest, state_->highest));
  }
  return intervals;
}

}  // namespace fuserec
