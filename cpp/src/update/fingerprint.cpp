#include "update/fingerprint.h"

#include <cstring>

#include "linalg/sparse.h"
#include "update/rows.h"

namespace fuserec {
namespace {

// The hash of one row. The table's number starts it, and the hashes of all rows are added up.
struct RowHash {
  std::uint64_t bits;

  void add(double value) {
    value = std::isnan(value) ? kInfinity : value + 0.0;  // NaN and zero each have several patterns of bits.
    std::uint64_t pattern;
    std::memcpy(&pattern, &value, sizeof pattern);
    bits = mix_bits(mix_bits(bits) + pattern);
  }
};

std::uint64_t hash_rows(std::uint64_t table, const Pairs& pairs, const std::vector<double>& values) {
  std::uint64_t total = 0;
  for (Index row = 0; row < count(pairs.user); ++row) {
    RowHash hash{table};
    hash.add(pairs.user[row]);
    hash.add(pairs.item[row]);
    hash.add(time_of(pairs, row));
    hash.add(values.empty() ? 1 : values[row]);
    for (Index c = 0; c < pairs.context.cols; ++c) hash.add(pairs.context(row, c));
    total += hash.bits;
  }
  return total;
}

std::uint64_t hash_descriptions(std::uint64_t table, const Descriptions& given) {
  std::uint64_t total = 0;
  for (Index k = 0; k < count(given.rows); ++k) {
    RowHash hash{table};
    hash.add(given.rows[k]);
    for (Index c = 0; c < given.features.cols; ++c) hash.add(given.features(k, c));
    for (const SparseRow row : {row_of(given.sparse, k), row_of(given.words, k)}) {
      for (Index q = 0; q < row.size; ++q) {
        hash.add(row.column[q]);
        hash.add(row.value[q]);
      }
    }
    total += hash.bits;
  }
  return total;
}

}  // namespace

std::optional<std::uint64_t> fingerprint(const Batch& batch) {
  if (batch.events.user.empty() && batch.ratings.user.size() <= 1) return {};
  return hash_rows(1, batch.ratings, batch.ratings.value) + hash_rows(2, batch.events, batch.events.count) +
         hash_descriptions(3, batch.users) + hash_descriptions(4, batch.items);
}

}  // namespace fuserec
