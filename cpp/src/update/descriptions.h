#pragma once

#include <cstdint>
#include <vector>

#include "data/dataset.h"
#include "fuserec/update.h"
#include "support/execution.h"

namespace fuserec {

// Grows a side and its words to `size` rows, and gives the described rows their features. Returns, per row,
// whether it is new or has changed.
std::vector<std::uint8_t> describe(const Descriptions& given, Index size, const char* name, Side& side,
                                   SparseMatrix& words, Execution& execution);

}  // namespace fuserec
