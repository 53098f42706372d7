// Everything behind a Model: the data, the stages that were fitted to it, and what calls derive from them.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "data/dataset.h"
#include "distribution/soft_limits.h"
#include "factors/factor_model.h"
#include "factors/fit_factors.h"
#include "fused/fused_model.h"
#include "fuserec/summary.h"
#include "links/error_model.h"
#include "support/lazy.h"
#include "time/time_model.h"

namespace fuserec {

class Catalog;
struct ChoiceModel;
class LevelModel;
struct LinkEvidence;
struct RoughModel;

struct ModelState {
  std::shared_ptr<const Dataset> data;

  // The mean of a rating is the sum of these two stages. A model with ratings has at least one of them.
  std::shared_ptr<const FactorModel> factors;
  std::optional<FusedModel> fused;

  // How the errors of that mean correlate: between items, and over time.
  ErrorModel errors;
  TimeModel time;
  // Per rating, if there are times: its error given the user's other errors, with unit variance.
  std::vector<float> innovation;

  SoftLimits soft_limits;
  double lowest = -kInfinity;  // Predictions are clipped to this range, in the caller's units.
  double highest = kInfinity;
  double std_scale = 1;
  Summary summary;

  // These are derived when a call first needs them.
  Lazy<LevelModel> level_model;
  Lazy<LinkEvidence> link_evidence;
  Lazy<RoughModel> rough_model;
  Lazy<Catalog> catalog;  // Of all items as they are, to rank by rating.

  // The choice model is fitted on first use, with these options, and is then saved with the rest.
  Lazy<ChoiceModel> choices;
  Effort effort = Effort::normal;
  std::uint64_t seed = 0;
  std::shared_ptr<const ChoiceModel> earlier_choices;  // If an update left one, its rankers are kept.
  const ChoiceModel& choice_model(Execution& execution) const;

  std::vector<std::uint64_t> batches;  // The fingerprints of those that updates have taken in.

  // The factor stage's prediction of a rating from all the others, in the units of the Dataset.
  double left_out_mean(Index rating) const;

  const Side& owners(Index term) const { return owners_of(*data, term); }
};

}  // namespace fuserec
