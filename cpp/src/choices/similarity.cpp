#include "choices/similarity.h"

#include <cmath>

namespace fuserec {
namespace {

constexpr float kChoicesForHalfTrust = 5;

float trust(const ItemSignals& signals, Index item) {
  const float n = signals.chosen(item) ? float(signals.counts[item]) : 0;
  return n / (n + kChoicesForHalfTrust);
}

void add_direction(const ItemSignals& signals, Index item, float length, float* out) {
  if (!signals.chosen(item)) return;
  const float* taste = signals.taste.row(item);
  const float factor = length / (std::sqrt(dot(taste, taste, signals.taste.cols)) + 1e-20f);
  for (Index c = 0; c < signals.taste.cols; ++c) out[c] += factor * taste[c];
}

void append(SparseRow row, std::vector<Index>& items) {
  items.insert(items.end(), row.column, row.column + row.size);
}

// The items that the precision or content ties to this one, and theirs in turn while there are too few.
std::vector<Index> related_items(const ItemView& view, Index item, Index wanted) {
  const ItemSignals& signals = view.signals;
  std::vector<Index> items;
  const auto tidy = [&] {
    std::sort(items.begin(), items.end());
    items.erase(std::unique(items.begin(), items.end()), items.end());
    items.erase(std::remove(items.begin(), items.end(), item), items.end());
  };
  const auto add_related = [&](Index from) {
    for (const SparseRow row :
         {row_of(signals.precision, from), view.neighbours(from), row_of(signals.content.unchosen, from)})
      append(row, items);
  };
  add_related(item);
  if (count(items) < wanted) {
    for (const Index near : std::vector<Index>(items)) add_related(near);
  }
  for (Index k = 0; k < view.added.words.rows; ++k) {
    if (sparse_dot(view.words(item), row_of(view.added.words, k)) > 0) items.push_back(signals.n_items() + k);
  }
  tidy();
  if (count(items) >= wanted) return items;
  const std::vector<Index>& leaders = view.trend.leaders;
  items.insert(items.end(), leaders.begin(), leaders.begin() + std::min(count(leaders), wanted + 1));
  tidy();
  return items;
}

}  // namespace

Likeness::Likeness(const ItemView& view, const std::vector<Index>& items)
    : tastes_(count(items), view.signals.taste.cols), has_content_(!view.signals.content.empty()) {
  for (Index k = 0; k < count(items); ++k) {
    words_.push_back(view.words(items[k]));
    const float own = trust(view.signals, items[k]);
    add_direction(view.signals, items[k], own, tastes_.row(k));
    const SparseRow near = own < 0.8f ? view.neighbours(items[k]) : SparseRow();
    float total = 1e-9f;
    for (Index t = 0; t < near.size; ++t) total += borrowing_weight(near.value[t]);
    for (Index t = 0; t < near.size; ++t)
      add_direction(view.signals, near.column[t], (1 - own) * borrowing_weight(near.value[t]) / total,
                    tastes_.row(k));
  }
}

float Likeness::operator()(Index a, Index b) const {
  const float taste = std::max(dot(tastes_.row(a), tastes_.row(b), tastes_.width()), 0.0f);
  return has_content_ ? (taste + sparse_dot(words_[a], words_[b])) / 2 : taste;
}

SparseEntries most_similar(const ItemView& view, Index item, Index n) {
  const ItemSignals& signals = view.signals;
  if (!signals.chosen(item) && view.words(item).size == 0) return {};
  std::vector<Index> items =
      related_items(view, item, Index(std::min<Offset>(std::max(n, 50), signals.n_items())));
  const Index n_others = count(items);

  // b_lj sqrt(omega_jj / omega_ll) is the partial correlation, and an item's variance is about its count.
  std::vector<float> correlation(n_others);
  float largest = 1e-9f;
  for (const auto [other, weight] : entries_of(row_of(signals.precision, item))) {
    const Index k = Index(std::lower_bound(items.begin(), items.end(), other) - items.begin());
    if (other == item) continue;
    correlation[k] = std::max(weight, 0.0f) / std::sqrt(float(signals.counts[other]) + kChoicesForHalfTrust);
    largest = std::max(largest, correlation[k]);
  }
  items.push_back(item);
  const Likeness likeness(view, items);
  const float share = trust(signals, item) / 3;
  SparseEntries best;
  for (Index k = 0; k < n_others; ++k)
    best.push_back({items[k], share * correlation[k] / largest + (1 - share) * likeness(k, n_others)});
  keep_strongest(best, n);
  sort_by_value(best);
  return best;
}

}  // namespace fuserec
