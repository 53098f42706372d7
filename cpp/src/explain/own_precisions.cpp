// Model::own_precisions.
#include <cmath>

#include "fuserec/model.h"
#include "model/state.h"

namespace fuserec {

OwnPrecisions Model::own_precisions() const {
  const Ratings& ratings = state_->data->ratings;
  const ItemLinks& links = state_->errors.links;
  OwnPrecisions found;
  for (const PrecisionMatrices::Own& own : state_->errors.precision.own) {
    const Index a = ratings.item[own.rating_a], b = ratings.item[own.rating_b];
    double shared = 0;
    links.for_links(a, &b, 1, [&](Index, double value) { shared = value; });
    const double unit = std::sqrt(links.diagonal(a) * links.diagonal(b));
    found.user.push_back(ratings.user[own.rating_a]);
    found.item_a.push_back(a);
    found.item_b.push_back(b);
    found.difference.push_back(a == b ? std::log(own.value / unit) : (own.value - shared) / unit);
  }
  return found;
}

}  // namespace fuserec
