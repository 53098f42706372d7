#pragma once

#include <string>
#include <vector>

#include "io/streams.h"
#include "model/state.h"

namespace fuserec::io {

// What a file holds between its header and its checksum.
struct Body {
  std::string metadata;
  std::vector<std::string> users, items;
  std::shared_ptr<ModelState> model = std::make_shared<ModelState>();
};

// Fields that version 1 lacks keep their defaults.
void read_version1(Reader& reader, Body& body);

}  // namespace fuserec::io
