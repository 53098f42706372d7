#include "choices/content.h"

#include <cmath>

namespace fuserec {
namespace {

constexpr Index kContentNeighbours = 30;
// The search for neighbours follows an item's strongest words to a few items each, and then takes the exact
// cosine of the most promising.
constexpr Index kSearchedWords = 16;
constexpr Index kPostings = 128;
constexpr Index kPromising = 2 * kContentNeighbours;

// Calls visit(word) for the bin of each feature. Bins are half a standard deviation wide.
template <class Visit>
void for_bins(const FeatureScaling& scaling, const FeatureRows& features, Index item, Visit visit) {
  constexpr double kMiddle = kBinsPerFeature / 2;
  for (Index c = 0; features.described[item] && c < count(scaling.mean); ++c) {
    const double value = features.values(item, scaling.first_feature() + c);
    visit(c * kBinsPerFeature + Index(std::clamp(std::round(2 * value), -kMiddle, kMiddle) + kMiddle));
  }
}

// Inverse document frequencies. A bin that holds most items, such as the 0 of a flag, says nothing.
std::vector<float> weigh_bins(const Side& items) {
  std::vector<float> weights(items.scaling.mean.size() * kBinsPerFeature);
  for (Index item = 0; item < items.size; ++item)
    for_bins(items.scaling, items.features, item, [&](Index word) { ++weights[word]; });
  const float n = float(std::count(items.features.described.begin(), items.features.described.end(), 1));
  for (float& weight : weights) weight = weight > 0 && weight < 0.7f * n ? 1 + std::log(n / weight) : 0;
  return weights;
}

// Sorts a row by word, adds up a word's entries, and scales the row to unit length.
void normalize(SparseEntries& row) {
  std::stable_sort(row.begin(), row.end(), [](const auto& a, const auto& b) { return a.column < b.column; });
  Index size = 0;
  for (const SparseEntry entry : row) {
    if (size > 0 && row[size - 1].column == entry.column) {
      row[size - 1].value += entry.value;
    } else if (entry.value > 0) {
      row[size++] = entry;
    }
  }
  row.resize(size);
  double squares = 0;
  for (const SparseEntry& entry : row) squares += square(double(entry.value));
  for (SparseEntry& entry : row) entry.value = float(entry.value / std::sqrt(squares));
}

SparseMatrix unit_words(const Content& content, const Dataset& data, const SparseMatrix& given,
                        const FeatureRows& features, Execution& execution) {
  const std::vector<float>& weights = content.bin_weights;
  const Index n_words = weights.empty() ? data.item_words.cols : count(weights);
  return build_rows(features.values.rows, n_words, execution, [&](Index item, int, SparseEntries& out) {
    if (weights.empty()) {
      out = entries_of(row_of(given, item));
    } else {
      for_bins(data.items.scaling, features, item, [&](Index word) { out.push_back({word, weights[word]}); });
    }
    normalize(out);
  });
}

SparseMatrix index_words(const SparseMatrix& words, const std::vector<Index>& counts, Execution& execution) {
  const auto popularity = [&](Index item) { return std::pow(float(counts[item]), 0.25f); };
  const SparseMatrix weighted =
      build_rows(words.rows, words.cols, execution, [&](Index item, int, auto& out) {
        if (counts[item] > 0) out = entries_of(row_of(words, item));
        for (SparseEntry& entry : out) entry.value *= popularity(item);
      });
  SparseMatrix postings = strongest_transposed(weighted, kPostings, execution);
  for (std::size_t k = 0; k < postings.value.size(); ++k) postings.value[k] /= popularity(postings.column[k]);
  return postings;
}

// Row k of `words` is the item first + k. The search keeps no array over all items, so that a call with one
// new item is quick in a catalogue of any size.
SparseMatrix find_neighbours(const Content& content, const SparseMatrix& words, Index first,
                             Execution& execution) {
  constexpr Index kSlots = 4 * kSearchedWords * kPostings;
  PerThread<std::vector<Index>> tables(execution);
  return build_rows(
      words.rows, content.words.rows, execution, [&](Index row, int thread, SparseEntries& out) {
        SparseEntries own = entries_of(row_of(words, row));
        if (own.empty()) return;
        keep_strongest(own, kSearchedWords);
        std::vector<Index>& table = tables[thread];  // Positions in `out`, hashed by item. They start at 1.
        table.resize(kSlots);
        std::vector<Index> slot_of;
        for (const SparseEntry& word : own) {
          const SparseRow items = row_of(content.postings, word.column);
          for (Index k = 0; k < std::min(items.size, kPostings); ++k) {
            const Index item = items.column[k];
            if (item == first + row) continue;
            Index slot = Index((std::uint32_t(item) * 0x9e3779b1u >> 16) % kSlots);
            while (table[slot] > 0 && out[table[slot] - 1].column != item) slot = (slot + 1) % kSlots;
            if (table[slot] == 0) {
              out.push_back({item, 0});
              slot_of.push_back(slot);
              table[slot] = count(out);
            }
            out[table[slot] - 1].value += word.value * items.value[k];
          }
        }
        for (const Index slot : slot_of) table[slot] = 0;
        keep_strongest(out, kPromising);
        for (SparseEntry& other : out)
          other.value = sparse_dot(row_of(words, row), row_of(content.words, other.column));
        keep_strongest(out, kContentNeighbours);
      });
}

}  // namespace

float sparse_dot(SparseRow a, SparseRow b) {
  float sum = 0;
  for (Index i = 0, k = 0; i < a.size && k < b.size;) {
    const Index left = a.column[i], right = b.column[k];
    sum += float(left == right) * a.value[i] * b.value[k];
    i += left <= right;
    k += right <= left;
  }
  return sum;
}

Content fit_content(const Dataset& data, const std::vector<Index>& item_counts, Execution& execution) {
  Content content;
  if (data.item_words.cols == 0) content.bin_weights = weigh_bins(data.items);
  content.words = unit_words(content, data, data.item_words, data.items.features, execution);
  content.postings = index_words(content.words, item_counts, execution);
  content.neighbours = find_neighbours(content, content.words, 0, execution);
  const Index n = data.items.size;
  const SparseMatrix of_unchosen = build_rows(n, n, execution, [&](Index item, int, SparseEntries& out) {
    if (item_counts[item] == 0) out = entries_of(row_of(content.neighbours, item));
  });
  content.unchosen = strongest_transposed(of_unchosen, kContentNeighbours, execution);
  return content;
}

ItemContent describe_new_items(const Content& content, const Dataset& data, const SparseMatrix& words,
                               const FeatureRows& features, Execution& execution) {
  ItemContent added{unit_words(content, data, words, features, execution), {}};
  added.neighbours = find_neighbours(content, added.words, data.items.size, execution);
  return added;
}

}  // namespace fuserec
