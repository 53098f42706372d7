#include "choices/transitions.h"

#include <cmath>

namespace fuserec {
namespace {

constexpr Index kWindow = 10;
constexpr float kBackward = 0.5f;
constexpr float kPriorChoices = 5;  // Shrinks the rows of rare items.

struct Place {
  Index user;
  float middle;    // The mean position of the choices at this time,
  float tied_gap;  // and the mean distance between two of them in a random order.
};

}  // namespace

SparseMatrix fit_transitions(const Choices& choices, Index n_kept, Execution& execution) {
  std::vector<Place> places(choices.all.size());
  execution.for_each(choices.n_users(), 256, [&](Index user, int) {
    const History history = choices.of(user);
    for (Index begin = 0, end = 0; begin < history.size; begin = end) {
      end = history.end_of_tie(begin);
      std::fill_n(&places[choices.start[user] + begin], end - begin,
                  Place{user, float(begin + end - 1) / 2, float(end - begin + 1) / 3});
    }
  });
  const Buckets by_item(choices.n_items, count(places), [&](Index k) { return choices.all[k].item; });
  PerThread<RowSums> all_sums(execution);
  return build_rows(
      choices.n_items, choices.n_items, execution, [&](Index item, int thread, SparseEntries& out) {
        RowSums& sums = all_sums[thread];
        sums.cover(choices.n_items);
        const float scale = 1 / (float(by_item.size(item)) + kPriorChoices);
        for (const Index* from = by_item.begin(item); from != by_item.end(item); ++from) {
          const Place& place = places[*from];
          const Index end = std::min(*from + kWindow + 1, choices.start[place.user + 1]);
          for (Index to = std::max(*from - kWindow, choices.start[place.user]); to < end; ++to) {
            const float gap = places[to].middle - place.middle;
            const float weight = gap > 0   ? 1 / gap
                                 : gap < 0 ? kBackward / -gap
                                           : (1 + kBackward) / 2 / place.tied_gap;
            sums.add(choices.all[to].item, scale * weight);
          }
        }
        sums.drain(item, out);
        keep_strongest(out, n_kept);
      });
}

}  // namespace fuserec
