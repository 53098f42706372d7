// What follows the sweeps: the priors of rows without ratings, and the calibration.
#include "factors/calibration.h"
#include "factors/fit_factors.h"
#include "factors/prior/cold_prior.h"
#include "factors/prior/long_tail.h"

namespace fuserec {
namespace {

// What the other side's vectors are multiplied by, with a spare last column.
Panel design_of(const Side& data, const FactorSide& side, Index rank, Execution& execution) {
  Panel design(data.size, 2 + rank + count(side.interaction_features));
  execution.for_each(count(data.rated), 1024, [&](Index k, int) {
    const Index row = data.rated[k];
    write_design(side, rank, side.mean.row(row), features_of(data.features, side, row), design.row(row));
  });
  return design;
}

// Each side answers for half of the variance that comes from both being uncertain.
std::vector<float> mean_squares(const Side& data, const FactorSide& side, const Panel& design, Index rank) {
  std::vector<double> squares(1 + rank + side.interaction_features.size());
  for (const Index row : data.rated) {
    for (Index t = 0; t < count(squares); ++t)
      squares[t] +=
          side.degree[row] * (square(design(row, t)) + (t >= 1 && t <= rank ? side.variance(row, t) / 2 : 0));
  }
  std::vector<float> means;
  for (const double total : squares) means.push_back(float(total / squares[0]));
  return means;
}

}  // namespace

void complete_factors(const Dataset& data, const Graph& graph, FactorModel& model, Execution& execution) {
  for (FactorSide* side : {&model.users, &model.items}) {
    for (float& variance : side->variance.values) variance *= model.variance_share;
  }
  {
    const Panel users = design_of(data.users, model.users, model.rank, execution),
                items = design_of(data.items, model.items, model.rank, execution);
    model.users.design_square = mean_squares(data.items, model.items, items, model.rank);
    model.items.design_square = mean_squares(data.users, model.users, users, model.rank);
    fit_cold_prior(data.users, {graph.items, items}, model.users, execution);
    fit_cold_prior(data.items, {graph.users, users}, model.items, execution);
    fit_long_tail(data, graph, users, model, execution);
  }
  calibrate(data, model, execution);
}

}  // namespace fuserec
