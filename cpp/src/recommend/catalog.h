// A set of items, with their vectors laid out for products with blocks of users.
#pragma once

#include <optional>
#include <vector>

#include "recommend/request.h"
#include "recommend/rough_link.h"
#include "recommend/score_vectors.h"
#include "recommend/tiles.h"

namespace fuserec {

// What rough scores need of a model, whatever the items.
struct RoughModel {
  RoughModel(const ModelState& model, const Predictor& predictor);

  ScoreVectors vectors;
  RoughLink link;
};

class Catalog {
 public:
  // `chosen` rises; without it, all items. Negative ones are unknown.
  Catalog(const ModelState& model, const Predictor& predictor,
          const std::optional<std::vector<Index>>& chosen, const Index* context, Execution& execution);

  Index size() const { return count(items_); }
  Index operator[](Index position) const { return items_[position]; }
  // The position, or -1.
  Index find(Index item) const {
    if (!has_all_) return find_chosen(item);
    return std::max(item, -1);
  }

  const RoughModel& rough;
  Tiles latent, linear;
  std::vector<float> link_gain;  // Per position: sd of the noise / omega_jj.

 private:
  Index find_chosen(Index item) const;

  bool has_all_;
  std::vector<Index> items_;  // Rising.
};

}  // namespace fuserec
