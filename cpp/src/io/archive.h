// Walks over values and moves them through a stream, so that one list of fields serves reading and writing.
//
//   a number      its own bytes, little-endian; finite, unless it is passed to unchecked()
//   a bool        a byte, 0 or 1                 an enum       4 bytes
//   a list, text  an 8-byte count, the entries   an optional   a bool, and the value if it is true
//   a struct      what visit(archive, struct) names, with nothing between the fields
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "fuserec/data.h"
#include "io/streams.h"
#include "support/require.h"

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Model files need a little-endian machine."
#endif

namespace fuserec::io {

// Only a stream that reads changes the values.
template <class Stream>
class Archive {
 public:
  explicit Archive(Stream& stream) : stream_(stream) {}

  template <class... Fields>
  void operator()(Fields&... fields) {
    (field(fields), ...);
  }

  // For fields in which NaN or infinity has a meaning.
  template <class... Fields>
  void unchecked(Fields&... fields) {
    const bool outer = std::exchange(finite_only_, false);
    (field(fields), ...);
    finite_only_ = outer;
  }

 private:
  template <class T>
  void numbers(T* values, std::size_t n) {
    stream_.transfer(values, n * sizeof(T));
    if constexpr (std::is_floating_point_v<T>) {
      if (!finite_only_) return;
      T zero = 0;  // Infinity and NaN, times 0, are NaN.
#pragma omp simd reduction(+ : zero)
      for (std::size_t k = 0; k < n; ++k) zero += 0 * values[k];
      require(zero == 0, "a number is not finite");
    }
  }

  template <class T>
  void field(T& value) {
    if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
      numbers(&value, 1);
    } else {
      visit(*this, value);
    }
  }

  bool flag(bool value) {
    std::uint8_t byte = value;
    field(byte);
    require(byte <= 1, "a flag is neither 0 nor 1");
    return byte == 1;
  }

  void field(bool& value) {
    const bool stored = flag(value);
    if constexpr (Stream::kReads) value = stored;
  }

  // A count that is read never makes room for more than the bytes that are left can fill.
  template <class List>
  void list(List& entries) {
    using T = typename List::value_type;
    std::uint64_t n = entries.size();
    field(n);
    if constexpr (Stream::kReads)
      require(n <= stream_.left() / least_size<T>(), "a list is longer than the file");
    if constexpr (Stream::kReads) entries.resize(n);
    if constexpr (std::is_arithmetic_v<T>) {
      numbers(entries.data(), n);
    } else {
      for (T& entry : entries) field(entry);
    }
  }

  // The bytes that an empty T takes.
  template <class T>
  static std::uint64_t least_size() {
    Counter counter{0};
    T empty{};
    Archive<Counter>(counter).unchecked(empty);
    return counter.size;
  }

  void field(std::string& text) { list(text); }

  template <class T>
  void field(std::vector<T>& entries) {
    list(entries);
  }

  template <class T>
  void field(Grid<T>& grid) {
    (*this)(grid.rows, grid.cols, grid.values);
    require(grid.rows >= 0 && grid.cols >= 0 && std::uint64_t(grid.rows) * grid.cols == grid.values.size(),
            "a matrix does not have rows x columns values");
  }

  template <class T>
  void field(std::optional<T>& value) {
    if (!flag(value.has_value())) return;
    if constexpr (Stream::kReads) value.emplace();
    field(*value);
  }

  template <class T>
  void field(std::shared_ptr<const T>& value) {
    if (!flag(value != nullptr)) return;
    if constexpr (Stream::kReads) value = std::make_shared<T>();
    field(const_cast<T&>(*value));
  }

  Stream& stream_;
  bool finite_only_ = true;
};

}  // namespace fuserec::io
