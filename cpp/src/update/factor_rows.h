// The rows of a factor model after a batch, before its ratings are heard.
#pragma once

#include "factors/factor_model.h"
#include "update/merge.h"

namespace fuserec {

// The model with a row for every user and item of the merged data. Rows without earlier ratings are at the
// prior that their present features give. What the model has per rating, and its effects, stay as they were.
FactorModel grown_factors(const FactorModel& earlier, const Merged& merged);

// Counts the merged data's new pairs in the degrees, and adds them to the embeddings. No pair may repeat.
void add_pairs(const Dataset& earlier, const Merged& merged, FactorModel& model);

}  // namespace fuserec
