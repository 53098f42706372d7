// Where an Archive's bytes go, or come from. Each stream has one verb, transfer(), for its own direction.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <functional>
#include <string_view>
#include <vector>

#include "io/checksum.h"
#include "support/require.h"

namespace fuserec::io {

using Sink = std::function<void(std::string_view)>;
using Source = std::function<void(char*, std::size_t)>;  // Gives exactly so many bytes, or throws.

inline constexpr std::size_t kChunk = 1 << 17;  // Is summed while it is still in the cache.

// A dry run of writing.
struct Counter {
  static constexpr bool kReads = false;
  std::uint64_t size = sizeof(Checksum::Value);
  void transfer(void*, std::size_t n) { size += n; }
};

class Writer {
 public:
  static constexpr bool kReads = false;

  explicit Writer(Sink sink) : sink_(std::move(sink)), buffer_(kChunk) {}

  void transfer(void* bytes, std::size_t n) {
    for (std::size_t done = 0, step; done < n; done += step, used_ += step) {
      if (used_ == kChunk) flush();
      step = std::min(n - done, kChunk - used_);
      std::memcpy(&buffer_[used_], static_cast<const char*>(bytes) + done, step);
    }
  }

  void finish() {
    flush();
    const Checksum::Value checksum = checksum_.value();
    sink_({reinterpret_cast<const char*>(&checksum), sizeof checksum});
  }

 private:
  void flush() {
    checksum_.add({buffer_.data(), used_});
    sink_({buffer_.data(), used_});
    used_ = 0;
  }

  Checksum checksum_;
  Sink sink_;
  std::vector<char> buffer_;
  std::size_t used_ = 0;
};

class Reader {
 public:
  static constexpr bool kReads = true;

  // `header` has been taken from the source already, and `body_size` bytes lie between it and the checksum.
  Reader(Source source, std::string_view header, std::uint64_t body_size)
      : source_(std::move(source)), unfetched_(body_size) {
    checksum_.add(header);
  }

  std::uint64_t left() const { return unfetched_ + (buffer_.size() - used_); }

  void transfer(void* bytes, std::size_t n) {
    require(n <= left(), "it ends before the model does");
    for (std::size_t done = 0, step; done < n; done += step, used_ += step) {
      if (used_ == buffer_.size()) fetch();
      step = std::min(n - done, buffer_.size() - used_);
      std::memcpy(static_cast<char*>(bytes) + done, &buffer_[used_], step);
    }
  }

  void finish() {
    require(left() == 0, "it goes on after the model ends");
    Checksum::Value checksum = 0;
    source_(reinterpret_cast<char*>(&checksum), sizeof checksum);
    require(checksum == checksum_.value(), "its checksum is wrong");
  }

 private:
  void fetch() {
    buffer_.resize(std::min<std::uint64_t>(unfetched_, kChunk));
    source_(buffer_.data(), buffer_.size());
    checksum_.add({buffer_.data(), buffer_.size()});
    unfetched_ -= buffer_.size();
    used_ = 0;
  }

  Checksum checksum_;
  Source source_;
  std::uint64_t unfetched_;
  std::vector<char> buffer_;
  std::size_t used_ = 0;
};

}  // namespace fuserec::io
