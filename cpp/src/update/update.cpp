// An update merges the batch into the data, brings the factors up to date, and fits the later stages anew.
#include "fuserec/update.h"

#include "model/fit_stages.h"
#include "support/require.h"
#include "update/factor_rows.h"
#include "update/fingerprint.h"
#include "update/kept_links.h"
#include "update/rows.h"
#include "update/update_factors.h"

namespace fuserec {
namespace {

// A batch with more than this share of the model's ratings calls for other variances, and maybe another rank.
constexpr double kLargeShare = 0.25;
// A model with so many ratings has seen both ends of a discrete scale.
constexpr Index kRatingsToKnowScale = 100;

void check_scale(const ModelState& model, const Ratings& ratings) {
  if (model.data->size() < kRatingsToKnowScale) return;
  for (const double value : ratings.value) {
    if (value >= model.lowest && value <= model.highest) continue;
    require(false, "the rating ", value, " is outside the model's scale, ", model.lowest, " to ",
            model.highest, ": correct it, or fit again with a wider rating_range");
  }
}

// The options with which a fit gives a model of the same kind.
Options options_like(const ModelState& model, Options options) {
  const Dataset& data = *model.data;
  if (!model.factors) options.n_factors = 0;
  if (model.factors && options.n_factors) options.n_factors = model.factors->rank;
  options.effort = model.effort;
  options.seed = model.seed;
  options.std_scale = model.std_scale;
  options.draft = false;
  if (model.errors.max_pairs >= 0) options.max_pairs = model.errors.max_pairs;
  if (!data.discrete || model.lowest != data.lowest || model.highest != data.highest) {
    options.lowest_rating = model.lowest;
    options.highest_rating = model.highest;
  }
  options.penalties = model.fused ? model.summary.penalties : Penalties();
  const bool truncated = options.penalties.tau.value_or(kInfinity) < kInfinity;
  options.penalty = truncated ? Penalty::tlp : Penalty::l1;
  if (!truncated) options.penalties.tau.reset();
  if (model.fused) {
    options.precision_prior = model.summary.precision_prior;
  } else {
    options.solver = Solver::fast;
    options.precision = model.errors.tested ? Precision::full : Precision::diagonal;
  }
  return options;
}

bool has_single_ratings(const Dataset& data) {
  return data.context_levels.empty() && data.n_blocks() == count(data.users.rated);
}

// What a warm start reads of the model, with rows for the new users and items.
ModelState warm_start(const ModelState& model, const Merged& merged) {
  const Dataset& data = *merged.data;
  ModelState warm;
  warm.data = model.data;
  warm.fused = model.fused;
  for (Index term = 0; warm.fused && term < std::min(count(warm.fused->coefficients), kFirstLevelTerm);
       ++term)
    grow(warm.fused->coefficients[term], owners_of(data, term).size);
  warm.errors.precision = model.errors.precision;
  warm.errors.precision.diagonal.resize(data.items.size, model.errors.new_item_precision);
  if (model.factors) warm.factors = std::make_shared<FactorModel>(grown_factors(*model.factors, merged));
  return warm;
}

void update_stages(const ModelState& earlier, const Merged& merged, const Options& options, ModelState& model,
                   Execution& execution) {
  const Dataset &before = *earlier.data, &data = *merged.data;
  const bool same_scale = !data.discrete || (data.lowest == before.lowest && data.highest == before.highest);
  if (!same_scale || merged.n_new_ratings > kLargeShare * before.size())
    return fit_stages(model, options, nullptr, execution);
  if (earlier.factors && earlier.factors->effects.empty() && has_single_ratings(before) &&
      has_single_ratings(data)) {
    model.factors =
        std::make_shared<FactorModel>(update_factors(*earlier.factors, before, merged, execution));
    if (!earlier.fused)
      return fit_stages(model, options, nullptr, execution, kept_links(earlier.errors, before, merged));
  }
  const ModelState warm = warm_start(earlier, merged);
  fit_stages(model, options, &warm, execution);
}

// The rankers weigh signals, whatever items those are about, so they last until the data has grown much.
std::shared_ptr<const ChoiceModel> lasting_choices(const ModelState& earlier, const Merged& merged) {
  const Dataset& before = *earlier.data;
  if (merged.n_new_ratings + merged.n_new_events > kLargeShare * (before.size() + count(before.events.user)))
    return nullptr;
  const auto choices = earlier.choices.share([] { return nullptr; });
  return choices ? choices : earlier.earlier_choices;
}

}  // namespace

Model update(const Model& given, const Batch& batch, const Options& given_options) {
  const ModelState& earlier = given.state();
  const Options options = options_like(earlier, given_options);
  Execution execution(runtime_for(*earlier.data, options));
  execution.enter("merge");
  const Merged merged = merge(*earlier.data, batch, execution);
  check_scale(earlier, batch.ratings);
  const std::optional<std::uint64_t> mark = fingerprint(batch);
  const bool is_retry = mark && std::count(earlier.batches.begin(), earlier.batches.end(), *mark) > 0;
  const bool keeps_ratings = !merged.changes_rating_model();
  if (is_retry || (keeps_ratings && merged.n_new_events == 0)) return given;

  const auto model = keeps_ratings ? std::make_shared<ModelState>(earlier) : std::make_shared<ModelState>();
  model->data = merged.data;
  model->batches = earlier.batches;
  if (mark) model->batches.push_back(*mark);
  model->earlier_choices = lasting_choices(earlier, merged);
  if (keeps_ratings) {
    model->choice_model(execution);
    model->summary.phases = execution.phases();
  } else {
    update_stages(earlier, merged, options, *model, execution);
  }
  return Model(model);
}

}  // namespace fuserec
