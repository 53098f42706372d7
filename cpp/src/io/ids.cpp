#include "fuserec/ids.h"

#include <functional>

#include "data/limits.h"
#include "support/require.h"

namespace fuserec {

Ids::Ids(std::vector<std::string> ids) : ids_(std::move(ids)) {
  require(Offset(ids_.size()) <= limits::kIds, ids_.size(), " ids are more than the limit of ", limits::kIds);
  std::size_t n_slots = 2;
  while (n_slots < 2 * ids_.size()) n_slots *= 2;
  slots_.assign(n_slots, -1);
  for (Index index = 0; index < size(); ++index) {
    Index& slot = slots_[slot_of(ids_[index])];
    require(slot < 0, "the ids at ", slot, " and ", index, " are the same");
    slot = index;
  }
}

std::size_t Ids::slot_of(std::string_view id) const {
  const std::size_t mask = slots_.size() - 1;
  std::size_t slot = std::hash<std::string_view>()(id) & mask;
  while (slots_[slot] >= 0 && ids_[slots_[slot]] != id) slot = (slot + 1) & mask;
  return slot;
}

Index Ids::find(std::string_view id) const { return slots_.empty() ? -1 : slots_[slot_of(id)]; }

}  // namespace fuserec
