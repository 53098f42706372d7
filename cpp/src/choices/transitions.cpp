#include "choices/transitions.h"

#include <cmath>

#include "support/half.h"

namespace fuserec {
namespace {

constexpr Index kWindow = 10;
constexpr float kBackward = 0.5f;
constexpr float kPriorChoices = 5;  // Shrinks the rows of rare items.

// A choice, and its place in its history.
struct Place {
  Index item;
  float middle;                    // The mean position of the choices at this time,
  Half tied_gap;                   // and the mean distance between two of them in a random order.
  std::uint8_t n_before, n_after;  // The choices of the same user within the window.
};

std::vector<Place> places_of(const Choices& choices, Execution& execution) {
  std::vector<Place> places(choices.all.size());
  execution.for_each(choices.n_users(), 256, [&](Index user, int) {
    const History history = choices.of(user);
    for (Index begin = 0, end = 0; begin < history.size; begin = end) {
      end = history.end_of_tie(begin);
      for (Index k = begin; k < end; ++k) {
        places[choices.start[user] + k] = {history[k].item, float(begin + end - 1) / 2,
                                           float(end - begin + 1) / 3, std::uint8_t(std::min(k, kWindow)),
                                           std::uint8_t(std::min(history.size - 1 - k, kWindow))};
      }
    }
  });
  return places;
}

}  // namespace

// An item's row needs all users, so every shard gets all places, and works out some of the rows.
SparseMatrix fit_transitions(const Choices& choices, Index n_kept, Execution& execution) {
  const Shards& shards = *choices.shards;
  const std::vector<Place> places = shards.joined(places_of(choices, execution));
  const Buckets by_item(choices.n_items, count(places),
                        [&](Index k) { return shards.takes(places[k].item) ? places[k].item : -1; });
  PerThread<RowSums> all_sums(execution);
  const auto write_row = [&](Index item, int thread, SparseEntries& out) {
    RowSums& sums = all_sums[thread];
    sums.cover(choices.n_items);
    const float scale = 1 / (float(by_item.size(item)) + kPriorChoices);
    for (const Index* from = by_item.begin(item); from != by_item.end(item); ++from) {
      const Place& place = places[*from];
      for (Index to = *from - place.n_before; to <= *from + place.n_after; ++to) {
        const float gap = places[to].middle - place.middle;
        const float weight = gap > 0   ? 1 / gap
                             : gap < 0 ? kBackward / -gap
                                       : (1 + kBackward) / 2 / place.tied_gap;
        sums.add(places[to].item, scale * weight);
      }
    }
    sums.drain(item, out);
    keep_strongest(out, n_kept);
  };
  return joined_rows(build_rows(choices.n_items, choices.n_items, execution, write_row), shards);
}

}  // namespace fuserec
