#include "choices/examples.h"

#include <cmath>

namespace fuserec {
namespace {

// The items that were not chosen are sampled in three strata: the top of the shortlist whole, some of its
// rest, and some of all other items.
struct Strata {
  Index top, rest, outside;
};
constexpr Strata kByChoices{32, 40, 12}, kByContent{8, 16, 24};
constexpr Index kShortlistedByContent = 56;
// A target outside the shortlist is missed however it is ranked, so it counts for less. That favours the
// signals which made the shortlist. With few choices those are mostly noise, and all targets count alike.
constexpr float kLeastOutsideImportance = 0.2f, kFewChoices = 6000;
// A trend costs a pass over the items, so in a large catalogue one serves several periods.
constexpr Index kItemsPerPeriod = 50'000;

// Makes one example, which is empty if it would lack chosen items or others.
class ExampleMaker {
 public:
  ExampleMaker(const UserSignals& user, const HeldOut& held, const std::vector<Index>& chosen_items,
               float outside_importance)
      : user_(user), held_(held), chosen_items_(chosen_items), outside_importance_(outside_importance) {}

  Example make(Basis basis) {
    const bool by_choices = basis == Basis::choices;
    shortlist_ = by_choices ? user_.shortlist(user_.items().signals.n_shortlisted, nullptr)
                            : user_.shortlist_by_content(kShortlistedByContent, true, nullptr);
    sort_by_value(shortlist_);
    const Strata strata = by_choices ? kByChoices : kByContent;
    const Index n = count(shortlist_), top = std::min(strata.top, n);
    const Index step = std::max(1, (n - top + strata.rest - 1) / strata.rest);
    const float rest = std::log(float(step)),
                outside = std::log(float(count(chosen_items_)) / float(strata.outside));

    for (const Choice& target : held_.targets) {
      if (target.disliked() || !user_.items().signals.chosen(target.item)) continue;
      const Index rank = rank_of(target.item);
      add(target.item, rank < top ? 0 : rank < n ? rest : outside);
      example_.importance.push_back(rank == n ? outside_importance_ : 1);
    }
    const Index n_chosen = example_.n_chosen = count(items_);
    // A user with many targets counts for more, but far from in proportion.
    for (float& importance : example_.importance) importance *= std::pow(float(n_chosen), -0.7f);

    for (Index k = 0; k < top; ++k) add_other(shortlist_[k].column, 0);
    for (Index k = top + Index(draw(-1) % step); k < n; k += step) add_other(shortlist_[k].column, rest);
    for (Index k = 0; k < strata.outside; ++k) {
      const Index item = chosen_items_[draw(k) % chosen_items_.size()];
      if (rank_of(item) == n) add_other(item, outside);
    }
    if (n_chosen == 0 || n_chosen == count(items_)) return {};
    example_.features = ranker_features(user_, items_, basis, measure(user_, items_, basis));
    return std::move(example_);
  }

 private:
  std::uint64_t draw(Index k) const { return scramble(held_.history.size(), held_.user, k); }

  Index rank_of(Index item) const {
    const auto is_it = [&](const SparseEntry& entry) { return entry.column == item; };
    return Index(std::find_if(shortlist_.begin(), shortlist_.end(), is_it) - shortlist_.begin());
  }

  void add(Index item, float log_weight) {
    items_.push_back(item);
    example_.log_weight.push_back(log_weight);
  }

  void add_other(Index item, float log_weight) {
    const auto is_it = [&](const Choice& target) { return target.item == item; };
    if (!user_.has_seen(item) && std::none_of(held_.targets.begin(), held_.targets.end(), is_it))
      add(item, log_weight);
  }

  const UserSignals& user_;
  const HeldOut& held_;
  const std::vector<Index>& chosen_items_;
  const float outside_importance_;
  SparseEntries shortlist_;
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
  const float n_choices = float(std::accumulate(signals.counts.begin(), signals.counts.end(), 1.0));
  const float outside = std::clamp(kFewChoices / n_choices, kLeastOutsideImportance, 1.0f);
  const Timeline& timeline = signals.timeline;
  const Index lag = std::min(1 + signals.n_items() / kItemsPerPeriod, 10);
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
        examples.by_choices[k] = ExampleMaker(user, cases[k], chosen_items, outside).make(Basis::choices);
        if (k < count(examples.by_content))
          examples.by_content[k] = ExampleMaker(user, cases[k], chosen_items, 1).make(Basis::content);
      }
    });
  }
  drop_empty(examples.by_choices);
  drop_empty(examples.by_content);
  return examples;
}

}  // namespace fuserec
