// Everything behind a Model.
#pragma once

#include <memory>
#include <vector>

#include "data/dataset.h"
#include "factors/factor_model.h"
#include "factors/fit_factors.h"
#include "fused/pilot.h"
#include "fused/precision/item_links.h"
#include "fused/problem.h"
#include "fused/unrated.h"
#include "fuserec/summary.h"
#include "support/lazy.h"
#include "time/time_model.h"

namespace fuserec {

class Catalog;
class Exposure;
struct RoughModel;

struct ModelState {
  std::shared_ptr<const Dataset> data;
  std::shared_ptr<const FactorModel> factors;  // Null without a factor stage.

  FusedState fused;
  std::vector<double> residual;  // The fused model's e, per rating.
  double noise_variance = 1;     // Of e, over what Omega says. It is 1 unless Omega is the identity.
  double new_item_precision = 1;

  TimeModel time;
  std::vector<float>
      innovation;  // Per rating, if there are times: e given the user's other residuals, scaled.

  double lowest = -kInfinity;  // Predictions are clipped to this range, in the caller's units.
  double highest = kInfinity;
  double std_scale = 1;
  Summary summary;

  // Derived by index().
  ItemLinks links;
  std::vector<Population> populations;  // Per term, up to the item's over the context.
  void index();

  // Derived when the first list is asked for.
  Lazy<RoughModel> rough_model;
  Lazy<Exposure> exposure;
  Lazy<Catalog> catalogs[2];  // Of all items as they are: to rank by rating, and by the blend.

  // Only for warm starts on the same data; a loaded model has none.
  std::shared_ptr<const Pilot> pilot;
  ProblemCache problem_cache;
  std::optional<FactorOptions> factor_options;

  const Side& owners(Index term) const { return term % 2 == 0 ? data->users : data->items; }
};

}  // namespace fuserec
