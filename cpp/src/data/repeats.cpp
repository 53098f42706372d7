#include "data/repeats.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "data/ratings.h"
#include "support/numeric.h"

namespace fuserec {
namespace {

constexpr double kCopiedShare = 0.9;  // People who rate again on a five-point scale agree far less often.

// Calls visit(begin, end) for each run of rows that are the same as the first of the run.
template <class Same, class Visit>
void for_runs(const std::vector<Index>& rows, Same same, Visit visit) {
  for (Index begin = 0, end = 0; begin < count(rows); begin = end) {
    for (++end; end < count(rows) && same(rows[begin], rows[end]);) ++end;
    visit(begin, end);
  }
}

}  // namespace

std::vector<Index> rows_that_count(const Ratings& ratings) {
  bool has_repeats = false;
  std::vector<Index> rows = canonical_order(ratings, &has_repeats), kept;
  const auto same_cell = [&](Index a, Index b) {
    return ratings.item[a] == ratings.item[b] && ratings.user[a] == ratings.user[b] &&
           compare_context(ratings, a, b) == 0;
  };
  if (!has_repeats || std::adjacent_find(rows.begin(), rows.end(), same_cell) == rows.end()) return rows;

  const auto time = [&](Index r) {
    return ratings.time.empty() || std::isnan(ratings.time[r]) ? -kInfinity : ratings.time[r];
  };
  Index n_repeated = 0, n_constant = 0;
  for_runs(rows, same_cell, [&](Index begin, Index end) {
    while (time(rows[begin]) < time(rows[end - 1])) ++begin;
    kept.insert(kept.end(), rows.begin() + begin, rows.begin() + end);
    n_repeated += end - begin > 1;
    n_constant += end - begin > 1 && ratings.value[rows[begin]] == ratings.value[rows[end - 1]];
  });

  const auto same_row = [&](Index a, Index b) {
    return ratings.value[a] == ratings.value[b] && same_cell(a, b);
  };
  Index n_copies = 0;
  for_runs(kept, same_row, [&](Index begin, Index end) { n_copies = std::gcd(n_copies, end - begin); });
  const bool overlapped = n_constant >= kCopiedShare * n_repeated;
  rows.clear();
  for_runs(kept, same_row, [&](Index begin, Index end) {
    rows.insert(rows.end(), overlapped ? 1 : (end - begin) / n_copies, kept[begin]);
  });
  return rows;
}

}  // namespace fuserec
