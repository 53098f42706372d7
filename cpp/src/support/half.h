#pragma once

#include <cstdint>
#include <cstring>

namespace fuserec {

// The upper half of a float, known as bfloat16. It has the whole range, and errs by at most 0.4%.
class Half {
 public:
  Half() = default;
  Half(float value) {
    std::uint32_t bits;
    std::memcpy(&bits, &value, sizeof bits);
    bits_ = std::uint16_t((bits + 0x8000) >> 16);
  }

  operator float() const {
    const std::uint32_t bits = std::uint32_t(bits_) << 16;
    float value;
    std::memcpy(&value, &bits, sizeof value);
    return value;
  }

 private:
  std::uint16_t bits_;
};

}  // namespace fuserec
