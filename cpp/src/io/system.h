// The calls on files that standard C++ lacks. Each sets errno if it fails.
#pragma once

#include <sys/stat.h>

#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <optional>
#include <string>

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#else
#include <unistd.h>
#endif

namespace fuserec::io {

#ifdef _WIN32
inline std::FILE* open_file(const std::filesystem::path& path, const std::string& mode) {
  return _wfopen(path.c_str(), std::wstring(mode.begin(), mode.end()).c_str());
}
// The older of Windows's two C libraries, which MinGW uses, has no mode "x".
inline std::FILE* create_file(const std::filesystem::path& path) {
  const int descriptor =
      _wopen(path.c_str(), _O_WRONLY | _O_BINARY | _O_CREAT | _O_EXCL, _S_IREAD | _S_IWRITE);
  return descriptor < 0 ? nullptr : _fdopen(descriptor, "wb");
}
inline int descriptor_of(std::FILE* file) { return _fileno(file); }
inline bool sync_to_disk(std::FILE* file) { return _commit(_fileno(file)) == 0; }
inline bool is_writable(const std::filesystem::path& path) { return _waccess(path.c_str(), 2) == 0; }
inline std::optional<std::uint64_t> regular_size(std::FILE* file) {
  struct _stat64 status;
  if (_fstat64(_fileno(file), &status) != 0 || !(status.st_mode & _S_IFREG)) return {};
  return status.st_size;
}
#else
inline std::FILE* open_file(const std::filesystem::path& path, const std::string& mode) {
  return std::fopen(path.c_str(), mode.c_str());
}
// It fails if the file exists.
inline std::FILE* create_file(const std::filesystem::path& path) { return open_file(path, "wbx"); }
inline int descriptor_of(std::FILE* file) { return fileno(file); }
inline bool sync_to_disk(std::FILE* file) { return fsync(fileno(file)) == 0; }
inline bool is_writable(const std::filesystem::path& path) { return access(path.c_str(), W_OK) == 0; }
// Of the open file, which its path may no longer name. Empty for a pipe or a device.
inline std::optional<std::uint64_t> regular_size(std::FILE* file) {
  struct stat status;
  if (fstat(fileno(file), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  return status.st_size;
}
#endif

inline std::error_code last_error() { return {errno, std::generic_category()}; }

}  // namespace fuserec::io
