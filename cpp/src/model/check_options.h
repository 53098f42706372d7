#pragma once

#include "data/dataset.h"
#include "fuserec/options.h"

namespace fuserec {

// Throws std::invalid_argument, naming the option.
void check_options(const Options& options, const Dataset& data);

}  // namespace fuserec
