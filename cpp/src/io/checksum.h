// The checksum of a model file. It finds damage, and is no defence against forgery.
//
// The bytes, padded with zeros to whole blocks, are 64-bit words, dealt in turn to eight lanes that start at
// zero: lane = mix(lane + word + 1). The result folds the lanes into the number of bytes in the same way.
// Every step is one-to-one in the lane and in the word, so damage within one word is always found.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "support/numeric.h"

namespace fuserec::io {

class Checksum {
 public:
  using Value = std::uint64_t;

  // The value does not depend on how the bytes are split among calls.
  void add(std::string_view bytes) {
    const std::size_t waiting = size_ % kBlock;
    size_ += bytes.size();
    if (waiting > 0) {
      const std::size_t taken = bytes.copy(&open_block_[waiting], kBlock - waiting);
      if (waiting + taken < kBlock) return;
      bytes.remove_prefix(taken);
      absorb(lanes_, open_block_.data());
    }
    Lanes lanes = lanes_;  // A local cannot alias the bytes, so it stays in registers.
    for (; bytes.size() >= kBlock; bytes.remove_prefix(kBlock)) absorb(lanes, bytes.data());
    lanes_ = lanes;
    open_block_ = {};
    bytes.copy(open_block_.data(), kBlock);
  }

  Value value() const {
    Lanes lanes = lanes_;
    if (size_ % kBlock > 0) absorb(lanes, open_block_.data());
    Value all = size_;
    for (const Value lane : lanes) all = step(all, lane);
    return all;
  }

 private:
  using Lanes = std::array<Value, 8>;
  static constexpr std::size_t kBlock = sizeof(Lanes);

  static Value step(Value lane, Value word) { return mix_bits(lane + word + 1); }

  static void absorb(Lanes& lanes, const char* block) {
    for (Value& lane : lanes) {
      Value word;
      std::memcpy(&word, block, sizeof word);
      block += sizeof word;
      lane = step(lane, word);
    }
  }

  Lanes lanes_{};
  std::array<char, kBlock> open_block_{};
  std::uint64_t size_ = 0;
};

}  // namespace fuserec::io
