// Everything behind a Model: the data, the stages that were fitted to it, and what calls derive from them.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "data/dataset.h"
#include "factors/factor_model.h"
#include "factors/fit_factors.h"
#include "fused/fused_model.h"
#include "fuserec/summary.h"
#include "links/error_model.h"
#include "support/lazy.h"
#include "time/time_model.h"

namespace fuserec {

class Catalog;
class Exposure;
struct LinkEvidence;
struct RoughModel;

struct ModelState {
  std::shared_ptr<const Dataset> data;

  // The mean of a rating is the sum of these two stages. A model has at least one of them.
  std::shared_ptr<const FactorModel> factors;
  std::optional<FusedModel> fused;

  // How the errors of that mean correlate: between items, and over time.
  ErrorModel errors;
  TimeModel time;
  // Per rating, if there are times: its error given the user's other errors, with unit variance.
  std::vector<float> innovation;

  double lowest = -kInfinity;  // Predictions are clipped to this range, in the caller's units.
  double highest = kInfinity;
  double std_scale = 1;
  Summary summary;

  // These are derived when a call first needs them.
  Lazy<LinkEvidence> link_evidence;
  Lazy<RoughModel> rough_model;
  Lazy<Exposure> exposure;
  Lazy<Catalog> catalogs[2];  // Of all items as they are: to rank by rating, and by the blend.

  const Side& owners(Index term) const { return owners_of(*data, term); }
};

}  // namespace fuserec
