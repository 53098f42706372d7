#pragma once

#include <vector>

#include "fuserec/data.h"
#include "fuserec/model.h"
#include "fuserec/options.h"

namespace fuserec {

// The features of some users, or of some items, whether new or known. They replace all that these had.
struct Descriptions {
  std::vector<Index> rows;  // Distinct indices. Each matrix is empty, or has a row for each of them.
  Matrix features{};
  SparseMatrix sparse{};
  SparseMatrix words{};  // Of items only.
};

// What an update takes in. An index past the model's users or items adds new ones, up to that index.
struct Batch {
  Ratings ratings;
  Events events{};
  Descriptions users{};
  Descriptions items{};
};

// A model that has also taken in the batch. `model` is not changed, and is itself the result if the batch has
// nothing new. docs/updating.md has the rules for rows that the model already holds, and the cost.
//
// The rank, the penalty weights, the effort and the seed stay those of the model. A model with a fused stage
// needs the `precision` and `solver` of its fit in `options`.
FUSEREC_API Model update(const Model& model, const Batch& batch, const Options& options = {});

}  // namespace fuserec
