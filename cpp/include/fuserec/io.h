// Model files. Python and C++ read and write the same ones, and a loaded model predicts the same bits.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "fuserec/ids.h"
#include "fuserec/model.h"

namespace fuserec {

// The format that is written. Every earlier one is read too.
inline constexpr int kFormatVersion = 2;

// All that a file holds.
struct SavedModel {
  Model model;
  Ids users{};  // Empty, or one per user of the model.
  Ids items{};
  std::string metadata{};  // Kept as it is. Python's has the names and encodings of its columns, as JSON.
};

// The file at `path` is replaced whole or not at all. Both throw std::filesystem::filesystem_error if the
// system refuses, and load() throws ModelFileError if the file is cut, altered, too new or no model.
FUSEREC_API void save(const std::filesystem::path& path, const SavedModel& saved);
FUSEREC_API SavedModel load(const std::filesystem::path& path);

// The same bytes, in memory.
FUSEREC_API std::string to_bytes(const SavedModel& saved);
FUSEREC_API SavedModel from_bytes(std::string_view bytes);

}  // namespace fuserec
