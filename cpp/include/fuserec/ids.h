#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "fuserec/data.h"

namespace fuserec {

// The names of a model's users, or of its items, by index. Python writes them in UTF-8, and 196 as "196".
class FUSEREC_API Ids {
 public:
  Ids() = default;
  // Throws std::invalid_argument if an id is there twice.
  explicit Ids(std::vector<std::string> ids);

  Index size() const { return static_cast<Index>(ids_.size()); }
  bool empty() const { return ids_.empty(); }
  const std::string& operator[](Index index) const { return ids_.at(static_cast<std::size_t>(index)); }
  const std::vector<std::string>& all() const { return ids_; }

  // The index of an id, or -1, which a Model takes for one of which nothing is known.
  Index find(std::string_view id) const;

 private:
  std::size_t slot_of(std::string_view id) const;

  std::vector<std::string> ids_;
  std::vector<Index> slots_;  // A hash table with linear probing; -1 is free.
};

}  // namespace fuserec
