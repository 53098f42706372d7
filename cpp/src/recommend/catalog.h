// A set of items, with their vectors laid out for products with blocks of users.
#pragma once

#include <optional>
#include <vector>

#include "recommend/exposure.h"
#include "recommend/rough_link.h"
#include "recommend/score_vectors.h"
#include "recommend/tiles.h"

namespace fuserec {

// The index under which a Predictor knows a user or an item of a request.
inline Index user_row(const Predictor& predictor, Index user) {
  return user < 0 ? predictor.n_users() : user;
}
inline Index item_row(const Predictor& predictor, Index item) {
  return item < 0 ? predictor.n_items() : item;
}

// What rough scores need of a model, whatever the items.
struct RoughModel {
  RoughModel(const ModelState& model, const Predictor& predictor);

  ScoreVectors vectors;
  RoughLink link;
};

// With an exposure, the items come by falling length of their vectors in it. Those that few have chosen then
// come last, and most lists can do without scoring them.
class Catalog {
 public:
  // Without `chosen`, all items. Negative ones are unknown.
  Catalog(const ModelState& model, const Predictor& predictor, const Exposure* exposure,
          const std::optional<std::vector<Index>>& chosen, const Index* context, Execution& execution);

  Index size() const { return count(items_); }
  Index operator[](Index position) const { return items_[position]; }
  // The position, or -1.
  Index find(Index item) const {
    if (!has_all_) return find_chosen(item);
    return item >= 0 ? position_[item] : -1;
  }

  const RoughModel& rough;
  Tiles latent, linear, chance;
  std::vector<float> longest;    // Per tile: the length of its first vector in `chance`.
  std::vector<float> link_gain;  // Per position: sd of the noise / omega_jj.

 private:
  void arrange(const Predictor& predictor, const Exposure* exposure);
  Index find_chosen(Index item) const;

  bool has_all_;
  std::vector<Index> rising_;    // The items,
  std::vector<Index> position_;  // and where each is in the next.
  std::vector<Index> items_;
};

}  // namespace fuserec
