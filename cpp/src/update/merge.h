// Joins a batch to the data of a model. The units of the ratings and of the features stay those of the fit.
//
// A rating replaces those of its cell (a user, an item and a context), unless they have a later time. An
// event with a time is left out if the data has the very same one. A row without a time gets the latest there
// is.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "data/dataset.h"
#include "fuserec/update.h"
#include "support/execution.h"

namespace fuserec {

struct Merged {
  std::shared_ptr<Dataset> data;
  // These two hold rows of the earlier ratings. The first is in order only if no pair repeats.
  std::vector<Index> origin;    // Per rating, or -1 if it is from the batch.
  std::vector<Index> replaced;  // Those that are gone.

  Index n_new_ratings = 0;
  Index n_new_events = 0;
  // Per row: whether it is new, or has other features than before.
  std::vector<std::uint8_t> user_changed, item_changed;

  bool changes_rating_model() const;
};

// Throws std::invalid_argument if the batch does not suit the data.
Merged merge(const Dataset& earlier, const Batch& batch, Execution& execution);

}  // namespace fuserec
