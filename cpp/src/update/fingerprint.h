#pragma once

#include <cstdint>
#include <optional>

#include "fuserec/update.h"

namespace fuserec {

// A hash of a checked batch that does not depend on the order of its rows. It tells a retry from new rows.
//
// A batch without events and with at most one rating has none. It can be taken in twice without harm, and it
// may well come again in earnest, as when a user goes back to their first rating or a price to its old value.
std::optional<std::uint64_t> fingerprint(const Batch& batch);

}  // namespace fuserec
