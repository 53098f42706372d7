#pragma once

#include <cstdio>
#include <filesystem>
#include <string_view>

#include "fuserec/export.h"

namespace fuserec {

// A file that takes the place of `path` on commit(), so that a kill or a full disk leaves the old one whole.
// A symbolic link is followed, and permissions are kept. A device or a pipe is written directly.
// Failures throw std::filesystem::filesystem_error, which names `path`.
class FUSEREC_API AtomicFile {
 public:
  explicit AtomicFile(const std::filesystem::path& path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile() { discard(); }

  void write(std::string_view bytes);
  int descriptor() const;  // For writing by other means.

  void commit();
  void discard() noexcept;  // Does nothing after commit().

 private:
  void check(bool succeeded) const;

  std::filesystem::path path_, target_, partial_;
  std::FILE* file_ = nullptr;
};

}  // namespace fuserec
