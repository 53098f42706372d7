#include "choices/examples.h"

#include <cmath>

namespace fuserec {
namespace {

// The items that were not chosen are sampled in three strata: the top of the shortlist whole, some of its
// rest, and some of all other items.
constexpr Index kTop = 32;
constexpr Index kFromRest = 32;
constexpr Index kFromOutside = 12;
constexpr Index kForContent = 28;
// A model serves for a while after its fit, so the trend of a case is up to this many periods old.
constexpr Index kPeriodsPerTrend = 4;

class ExampleMaker {
 public:
  ExampleMaker(const UserSignals& user, const HeldOut& held, const std::vector<Index>& chosen_items)
      : user_(user), held_(held), chosen_items_(chosen_items) {}

  Example by_choices() {
    SparseEntries shortlist = user_.shortlist(user_.items().signals.n_shortlisted, nullptr);
    sort_by_value(shortlist);
    const Index n = count(shortlist), top = std::min(kTop, n);
    const Index step = std::max(1, (n - top + kFromRest - 1) / kFromRest);
    const auto rank_of = [&](Index item) {
      const auto is_it = [&](const SparseEntry& entry) { return entry.column == item; };
      return Index(std::find_if(shortlist.begin(), shortlist.end(), is_it) - shortlist.begin());
    };
    const float outside = log_sampling_weight(kFromOutside), rest = std::log(float(step));
    add_targets([&](Index item) {
      const Index rank = rank_of(item);
      return rank < top ? 0 : rank < n ? rest : outside;
    });
    for (Index k = 0; k < example_.n_chosen; ++k)
      if (rank_of(items_[k]) == n) example_.importance[k] *= 0.5;
    for (Index k = 0; k < top; ++k) add_other(shortlist[k].column, 0);
    for (Index k = top + Index(draw(-1) % step); k < n; k += step) add_other(shortlist[k].column, rest);
    for (Index k = 0; k < kFromOutside; ++k) {
      if (const Index item = random_item(k); rank_of(item) == n) add_other(item, outside);
    }
    return finish(Basis::choices);
  }

  Example by_content() {
    const float log_weight = log_sampling_weight(kForContent);
    add_targets([&](Index) { return log_weight; });
    for (Index k = 0; k < kForContent; ++k) add_other(random_item(k), log_weight);
    return finish(Basis::content);
  }

 private:
  std::uint64_t draw(Index k) const { return scramble(held_.history.size(), held_.user, k); }
  Index random_item(Index k) const { return chosen_items_[draw(k) % chosen_items_.size()]; }
  float log_sampling_weight(Index n_drawn) const {
    return std::log(float(count(chosen_items_)) / float(n_drawn));
  }

  template <class LogWeight>
  void add_targets(LogWeight log_weight) {
    for (const Choice& target : held_.targets) {
      const float importance = target.disliked()         ? 0
                               : target.strength == 0    ? 1
                               : target.strength == 0.5f ? 1
                                                         : 1;
      if (importance == 0 || !user_.items().signals.chosen(target.item)) continue;
      items_.push_back(target.item);
      example_.log_weight.push_back(log_weight(target.item));
      example_.importance.push_back(importance);
    }
    example_.n_chosen = count(items_);
    // A user with many targets counts for more, but far from in proportion.
    for (float& importance : example_.importance) importance *= std::pow(float(example_.n_chosen), -0.7f);
  }

  void add_other(Index item, float log_weight) {
    const auto is_it = [&](const Choice& target) { return target.item == item; };
    if (user_.has_seen(item) || std::any_of(held_.targets.begin(), held_.targets.end(), is_it)) return;
    items_.push_back(item);
    example_.log_weight.push_back(log_weight);
  }

  // An example that lacks either kind of item has no chosen ones.
  Example finish(Basis basis) {
    if (example_.n_chosen == 0 || example_.n_chosen == count(items_)) return {};
    example_.features = ranker_features(user_, items_, basis, measure(user_, items_, basis));
    return std::move(example_);
  }

  const UserSignals& user_;
  const HeldOut& held_;
  const std::vector<Index>& chosen_items_;
  std::vector<Index> items_;
  Example example_;
};

void drop_empty(std::vector<Example>& examples) {
  const auto is_empty = [](const Example& example) { return example.n_chosen == 0; };
  examples.erase(std::remove_if(examples.begin(), examples.end(), is_empty), examples.end());
}

}  // namespace

Examples make_examples(const ItemSignals& signals, const std::vector<HeldOut>& cases, Index n_by_content,
                       Execution& execution) {
  std::vector<Index> chosen_items;
  for (Index item = 0; item < signals.n_items(); ++item) {
    if (signals.chosen(item)) chosen_items.push_back(item);
  }
  const Timeline& timeline = signals.timeline;
  const Index lag = kPeriodsPerTrend;
  const Buckets by_periods(timeline.n_periods() + lag, count(cases), [&](Index k) {
    return std::max(timeline.period_of(cases[k].targets[0].time) / lag, 1) * lag;
  });
  Examples examples{std::vector<Example>(cases.size()),
                    std::vector<Example>(signals.content.empty() ? 0 : n_by_content)};
  const Pool<SignalScratch> scratch;
  const ItemContent no_new_items;
  for (Index n_periods = 0; n_periods + 1 < count(by_periods.start); ++n_periods) {
    if (by_periods.size(n_periods) == 0) continue;
    const Trend trend(timeline, std::min(n_periods, timeline.n_periods()), 4 * signals.n_shortlisted);
    execution.for_chunks(by_periods.size(n_periods), 16, [&](Offset begin, Offset end, int) {
      UserSignals user({signals, trend, no_new_items}, scratch.borrow());
      for (Offset position = begin; position < end; ++position) {
        const Index k = by_periods.begin(n_periods)[position];
        user.load({cases[k].history.data(), count(cases[k].history)});
        if (user.n_counted() == 0) continue;
        examples.by_choices[k] = ExampleMaker(user, cases[k], chosen_items).by_choices();
        if (k < count(examples.by_content))
          examples.by_content[k] = ExampleMaker(user, cases[k], chosen_items).by_content();
      }
    });
  }
  drop_empty(examples.by_choices);
  drop_empty(examples.by_content);
  return examples;
}

}  // namespace fuserec
