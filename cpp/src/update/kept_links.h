// Testing all pairs of items costs more than the rest of an update, and most tests would come out as before.
// So an item's pairs are tested again each time that its ratings have grown by about a quarter, which takes a
// tenth off their standard errors. The counts at which that happens are the same for all items, so the model
// need not remember its last tests, and the items fall due at different times.
#pragma once

#include "links/fit_links.h"
#include "update/merge.h"

namespace fuserec {

KeptLinks kept_links(const ErrorModel& errors, const Dataset& earlier, const Merged& merged);

}  // namespace fuserec
