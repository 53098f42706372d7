#include "choices/history.h"

#include <cmath>

namespace fuserec {
namespace {

// Shares of the rating scale, from its bottom. A rating below the first is a dislike. One below the second is
// a dislike too if the user gives many such, and otherwise an ordinary choice that turned out badly.
constexpr double kDislikedShare = 0.15, kLowShare = 0.3;
constexpr Index kManyIsOneIn = 3;
constexpr float kLow = -0.5f;  // The strength of the latter until that is known.

// Of the rows about one item, only those of the highest kind decide the strength.
enum class Kind { event, rating, new_rating };

struct Row {
  Index item;
  Kind kind;
  double time;
  double value;  // A rating, or a count.
};

void append_rows(const Pairs& pairs, const std::vector<double>& values, Index user, Kind kind,
                 double missing_time, std::vector<Row>& rows) {
  const auto [first, last] = std::equal_range(pairs.user.begin(), pairs.user.end(), user);
  for (Index r = Index(first - pairs.user.begin()); r < last - pairs.user.begin(); ++r) {
    const double time = pairs.time.empty() || std::isnan(pairs.time[r]) ? missing_time : pairs.time[r];
    rows.push_back({pairs.item[r], kind, time, values.empty() ? 1 : values[r]});
  }
}

float rating_strength(const Dataset& data, double value) {
  if (value >= data.mean_value) return 1;
  const double height = data.centre + data.scale * value - data.lowest;
  const double share = height / (data.highest - data.lowest);
  return share < kDislikedShare ? Choice::kDisliked : share < kLowShare ? kLow : 0;
}

// A typical count has the strength 1/2.
float event_strength(const Dataset& data, double total) {
  const double ratio = std::min(total / data.typical_count, 1e6);
  return ratio == 1 ? 0.5f : 0.5f * std::log2(1 + float(ratio));
}

}  // namespace

Index History::end_of_tie(Index k) const {
  Index end = k + 1;
  while (end < size && first[end].time == first[k].time) ++end;
  return end;
}

History read_history(const Dataset& data, const NewRows* added, Index user, std::vector<Choice>& out,
                     Index first_user) {
  std::vector<Row> rows;
  append_rows(data.ratings, data.ratings.value, user, Kind::rating, -kInfinity, rows);
  append_rows(data.events, data.events.count, user, Kind::event, -kInfinity, rows);
  if (added) {
    append_rows(added->ratings, added->ratings.value, user, Kind::new_rating, kInfinity, rows);
    append_rows(added->events, added->events.count, user, Kind::event, kInfinity, rows);
  }
  const auto by_item = [](const Row& a, const Row& b) {
    return a.item < b.item || (a.item == b.item && a.kind > b.kind);
  };
  if (!std::is_sorted(rows.begin(), rows.end(), by_item)) std::stable_sort(rows.begin(), rows.end(), by_item);

  out.clear();
  for (Index begin = 0, end = 0; begin < count(rows); begin = end) {
    const Row& first = rows[begin];
    double total = 0, n = 0, time = -kInfinity;
    for (; end < count(rows) && rows[end].item == first.item; ++end) {
      time = std::max(time, rows[end].time);
      if (rows[end].kind != first.kind) continue;
      total += rows[end].value;
      ++n;
    }
    const bool rated = first.kind != Kind::event;
    out.push_back({first.item, rated ? rating_strength(data, total / n) : event_strength(data, total),
                   data.timed() ? time : 0});
  }
  const auto n_low =
      std::count_if(out.begin(), out.end(), [](const Choice& choice) { return choice.strength < 0; });
  for (Choice& choice : out) {
    if (choice.strength == kLow) choice.strength = kManyIsOneIn * n_low > count(out) ? Choice::kDisliked : 0;
  }
  if (data.timed()) {
    std::sort(out.begin(), out.end(), [&](const Choice& a, const Choice& b) {
      return a.time != b.time
                 ? a.time < b.time
                 : scramble(0, first_user + user, a.item) < scramble(0, first_user + user, b.item);
    });
  }
  return {out.data(), count(out)};
}

std::vector<Index> Choices::item_counts() const {
  std::vector<Index> counts(n_items);
  for (const Choice& choice : all) ++counts[choice.item];
  shards->add_counts(counts);
  return counts;
}

Choices collect_choices(const Dataset& data, const Shards& shards, Execution& execution) {
  // Each user's choices are first written where their rows begin, and then moved together.
  const Index n_users = data.users.size;
  std::vector<Index> first_row(n_users + 1), sizes(n_users);
  for (const auto* users : {&data.ratings.user, &data.events.user}) {
    for (const Index user : *users) ++first_row[user + 1];
  }
  std::partial_sum(first_row.begin(), first_row.end(), first_row.begin());
  Choices choices{&shards, data.items.size, data.timed(), {0}, std::vector<Choice>(first_row.back())};
  PerThread<std::vector<Choice>> buffers(execution);
  execution.for_each(n_users, 128, [&](Index user, int thread) {
    const History history = read_history(data, nullptr, user, buffers[thread], shards.first_user);
    std::copy(history.begin(), history.end(), choices.all.begin() + first_row[user]);
    sizes[user] = history.size;
  });
  for (Index user = 0; user < n_users; ++user) {
    const Index place = choices.start.back();
    for (Index k = 0; place < first_row[user] && k < sizes[user]; ++k)
      choices.all[place + k] = choices.all[first_row[user] + k];
    choices.start.push_back(place + sizes[user]);
  }
  choices.all.resize(choices.start.back());
  return choices;
}

}  // namespace fuserec
