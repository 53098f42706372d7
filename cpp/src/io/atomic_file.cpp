#include "fuserec/atomic_file.h"

#include <random>
#include <utility>

#include "io/system.h"
#include "support/require.h"

namespace fuserec {
namespace {

namespace fs = std::filesystem;

constexpr int kMostLinks = 40;

[[noreturn]] void fail(const fs::path& path, std::error_code error) {
  throw fs::filesystem_error("cannot write", path, error);
}

// Unlike fs::canonical, this follows a link to a file that does not exist yet.
fs::path behind_links(const fs::path& path) {
  std::error_code ignored;
  fs::path target = fs::absolute(path, ignored);
  for (int link = 0; link < kMostLinks && fs::is_symlink(target, ignored); ++link) {
    target = target.parent_path() / fs::read_symlink(target);
  }
  return target;
}

}  // namespace

AtomicFile::AtomicFile(const fs::path& path) : path_(path) {
  std::error_code error;
  const fs::file_status old = fs::status(path, error);
  if (!fs::status_known(old) || path.empty()) fail(path, error);
  if (fs::exists(old) && (!fs::is_regular_file(old) || path.parent_path() == "/dev/fd")) {
    check((file_ = io::open_file(path, "ab")) != nullptr);
    return;
  }
  check(!fs::exists(old) || io::is_writable(path));
  target_ = behind_links(path);
  std::random_device random;
  const std::string tag = std::to_string(random()) + std::to_string(random());
  partial_ = target_.parent_path() / (".fuserec-" + tag + ".partial");
  check((file_ = io::create_file(partial_)) != nullptr);
  // Some file systems have no permissions, so this may fail.
  if (fs::exists(old)) fs::permissions(partial_, old.permissions(), error);
}

void AtomicFile::check(bool succeeded) const {
  if (!succeeded) fail(path_, io::last_error());
}

int AtomicFile::descriptor() const {
  require(file_ != nullptr, "the file is closed");
  return io::descriptor_of(file_);
}

void AtomicFile::write(std::string_view bytes) {
  require(file_ != nullptr, "the file is closed");
  check(bytes.empty() || std::fwrite(bytes.data(), 1, bytes.size(), file_) == bytes.size());
}

void AtomicFile::commit() {
  require(file_ != nullptr, "the file is closed");
  check(std::fflush(file_) == 0 && (partial_.empty() || io::sync_to_disk(file_)));
  check(std::fclose(std::exchange(file_, nullptr)) == 0);
  if (partial_.empty()) return;
  std::error_code error;
  fs::rename(partial_, target_, error);
  if (error) fail(path_, error);
  partial_.clear();
}

void AtomicFile::discard() noexcept {
  if (file_ != nullptr) std::fclose(std::exchange(file_, nullptr));
  std::error_code ignored;
  if (!partial_.empty()) fs::remove(partial_, ignored);
  partial_.clear();
}

}  // namespace fuserec
