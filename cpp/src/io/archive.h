// Moves named fields through a stream, so that one list of them serves reading and writing.
//
// The body of a file is a run of arrays, each of which describes itself:
//
//   1 byte   the length of its name        then  the name, such as model.factors.users.mean
//   2 bytes  its type: f, i or u for a float, a signed or an unsigned integer, and its size as a digit
//   8 bytes  its rows,  8 bytes  its columns, and then the values row by row, all little-endian
//
// A struct gives its name and a dot to its members. An optional one has a flag of its own name first, and a
// list of structs has its length, followed by the entries under their numbers. A list of texts is an array of
// their lengths, and one of their bytes.
//
// A field that a file lacks keeps its default, so adding a field needs no migration. A field that the reader
// does not know is refused, as dropping it would silently change predictions.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "fuserec/data.h"
#include "io/streams.h"
#include "support/require.h"

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Model files need a little-endian machine."
#endif

// The arguments of an Archive for these variables, under their own names.
#define FUSEREC_NAMED(...) #__VA_ARGS__, __VA_ARGS__

namespace fuserec::io {

template <class T>
void require_finite(const T* values, std::size_t n) {
  T zero = 0;  // Infinity and NaN, times 0, are NaN.
#pragma omp simd reduction(+ : zero)
  for (std::size_t k = 0; k < n; ++k) zero += 0 * values[k];
  require(zero == 0, "a number is not finite");
}

template <class T>
void require_whole(const Grid<T>& grid) {
  require(grid.rows >= 0 && grid.cols >= 0 && std::uint64_t(grid.rows) * grid.cols == grid.values.size(),
          "a matrix does not have rows x columns values");
}

// Only a stream that reads changes the values.
template <class Stream>
class Archive {
 public:
  static constexpr bool kReads = Stream::kReads;

  explicit Archive(Stream& stream) : stream_(stream) {
    if constexpr (kReads) fetch_header();
  }

  // `names` has one name per field, separated by commas. Of a name such as "a.b", the last part counts.
  template <class... Fields>
  void operator()(std::string_view names, Fields&... fields) {
    (member(next_name(names), fields), ...);
  }

  // For fields in which NaN or infinity has a meaning.
  template <class... Fields>
  void unchecked(std::string_view names, Fields&... fields) {
    const bool outer = std::exchange(finite_only_, false);
    (*this)(names, fields...);
    finite_only_ = outer;
  }

  // One member of each of many small structs, as an array. The first column that is read sets their number.
  template <class Row, class T>
  void column(std::string_view name, std::vector<Row>& rows, T Row::* of) {
    std::vector<T> values;
    for (std::size_t k = 0; !kReads && k < rows.size(); ++k) values.push_back(rows[k].*of);
    member(name, values);
    if constexpr (kReads) {
      if (rows.empty()) rows.resize(values.size());
      require(rows.size() == values.size(), "the columns of ", path_, " differ in length");
      for (std::size_t k = 0; k < rows.size(); ++k) rows[k].*of = values[k];
    }
  }

  void finish() const {
    require(next_.name.empty(), "it has the field '", printable(next_.name),
            "', which this version of fuserec does not expect there");
  }

 private:
  struct Header {
    std::string name;  // Empty at the end of the file.
    char type[2] = {};
    std::uint64_t shape[2] = {};
  };

  static std::string printable(std::string name) {
    std::replace_if(name.begin(), name.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
    return name;
  }

  static std::string_view next_name(std::string_view& names) {
    std::string_view name = names.substr(0, names.find(','));
    names.remove_prefix(std::min(name.size() + 1, names.size()));
    return name.substr(name.find_last_of(" .") + 1);
  }

  void transfer(Header& header) {
    std::uint8_t length = std::uint8_t(header.name.size());
    stream_.transfer(&length, 1);
    require(length > 0, "a field has no name");
    header.name.resize(length);
    stream_.transfer(header.name.data(), length);
    stream_.transfer(header.type, sizeof header.type);
    stream_.transfer(header.shape, sizeof header.shape);
  }

  void fetch_header() {
    next_.name.clear();
    if (stream_.left() > 0) transfer(next_);
  }

  template <class T>
  void member(std::string_view name, T& value) {
    const std::size_t length = path_.size();
    path_.append(length > 0 ? "." : "").append(name);
    field(value);
    path_.resize(length);
  }

  // place(rows, cols) gives where the values are, or are to go. A shape that is read never makes room for
  // more than the bytes that are left can fill.
  template <class T, class Place>
  void array(std::uint64_t rows, std::uint64_t cols, Place place) {
    const char kind = std::is_floating_point_v<T> ? 'f' : std::is_signed_v<T> && sizeof(T) > 1 ? 'i' : 'u';
    const char size = char('0' + sizeof(T));
    if constexpr (kReads) {
      if (next_.name != path_) return;
      require(next_.type[0] == kind && next_.type[1] == size, "the field ", path_, " has another type");
      rows = next_.shape[0];
      cols = next_.shape[1];
      require(cols == 0 || rows <= stream_.left() / sizeof(T) / cols, "the field ", path_,
              " is longer than the file");
    } else {
      Header header{path_, {kind, size}, {rows, cols}};
      transfer(header);
    }
    T* values = place(rows, cols);
    stream_.transfer(values, rows * cols * sizeof(T));
    if constexpr (std::is_floating_point_v<T>) {
      if (finite_only_) require_finite(values, rows * cols);
    }
    if constexpr (kReads) fetch_header();
  }

  template <class T>
  void field(T& value) {
    if constexpr (std::is_enum_v<T>) {
      std::int32_t number = std::int32_t(value);
      field(number);
      if constexpr (kReads) value = T(number);
    } else if constexpr (std::is_arithmetic_v<T>) {
      array<T>(1, 1, [&](std::uint64_t rows, std::uint64_t cols) {
        require(rows == 1 && cols == 1, "the field ", path_, " is not one number");
        return &value;
      });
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
    if constexpr (kReads) value = stored;
  }

  template <class List>
  void numbers(List& values) {
    array<typename List::value_type>(values.size(), 1, [&](std::uint64_t rows, std::uint64_t cols) {
      if constexpr (kReads) values.resize(rows * cols);
      return values.data();
    });
  }

  void field(std::string& text) { numbers(text); }

  template <class T, class Allocator>
  void field(std::vector<T, Allocator>& entries) {
    if constexpr (std::is_arithmetic_v<T>) {
      numbers(entries);
    } else {
      std::uint64_t n = entries.size();
      field(n);
      if constexpr (kReads) {
        require(n <= stream_.left() / (sizeof(T) / 4), "the list ", path_, " is longer than the file");
        entries.resize(n);
      }
      for (std::size_t k = 0; k < n; ++k) member(std::to_string(k), entries[k]);
    }
  }

  void field(std::vector<std::string>& texts) {
    std::vector<std::uint64_t> lengths;
    std::string bytes;
    for (const std::string& text : texts) {
      lengths.push_back(text.size());
      bytes += text;
    }
    (*this)(FUSEREC_NAMED(lengths, bytes));
    if constexpr (kReads) {
      std::string_view left = bytes;
      texts.reserve(lengths.size());
      for (const std::uint64_t length : lengths) {
        require(length <= left.size(), "the texts of ", path_, " are longer than their bytes");
        left.remove_prefix(texts.emplace_back(left.substr(0, length)).size());
      }
    }
  }

  template <class T>
  void field(Grid<T>& grid) {
    require_whole(grid);
    array<T>(grid.rows, grid.cols, [&](std::uint64_t rows, std::uint64_t cols) {
      require(std::max(rows, cols) <= std::uint64_t(std::numeric_limits<Index>::max()), "the matrix ", path_,
              " is too large");
      if constexpr (kReads) grid = Grid<T>(Index(rows), Index(cols));
      return grid.values.data();
    });
  }

  template <class T>
  void field(std::optional<T>& value) {
    if (!flag(value.has_value())) return;
    if constexpr (kReads) value.emplace();
    if constexpr (std::is_arithmetic_v<T>) {
      member("value", *value);
    } else {
      field(*value);
    }
  }

  template <class T>
  void field(std::shared_ptr<const T>& value) {
    if (!flag(value != nullptr)) return;
    if constexpr (kReads) value = std::make_shared<T>();
    field(const_cast<T&>(*value));
  }

  Stream& stream_;
  std::string path_;  // Of the field at hand.
  Header next_;       // When reading: that of the field which comes next in the file.
  bool finite_only_ = true;
};

}  // namespace fuserec::io
