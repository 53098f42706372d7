#pragma once

#include "data/extension.h"
#include "fuserec/model.h"

namespace fuserec {

// Checks a caller's additions, and puts them in the units and the order of the data.
Extension extend(const Dataset& data, const Additions& additions);

// Checks that the pairs' context, if they have any, has the data's columns.
void check_context_columns(const Dataset& data, const Pairs& pairs);

}  // namespace fuserec
