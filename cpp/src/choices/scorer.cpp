#include "choices/scorer.h"

#include <cmath>

namespace fuserec {
namespace {

constexpr Index kItemsPerBlock = 512;
constexpr float kLeastGain = 1e-3f;  // Of a reason, in the score.

// Calls visit(basis, block, positions) on blocks of the items that share a basis.
template <class Visit>
void for_blocks(const ItemSignals& signals, const std::vector<Index>& items, Visit visit) {
  std::vector<Index> block, positions;
  for (const Basis basis : {Basis::choices, Basis::content}) {
    for (Index k = 0; k < count(items); ++k) {
      if (signals.chosen(items[k]) == (basis == Basis::choices)) {
        block.push_back(items[k]);
        positions.push_back(k);
      }
      if (block.empty() || (count(block) < kItemsPerBlock && k + 1 < count(items))) continue;
      visit(basis, block, positions);
      block.clear();
      positions.clear();
    }
  }
}

std::vector<float> ranked(const ChoiceModel& model, const UserSignals& user, const std::vector<Index>& items,
                          Basis basis, const Panel& signals) {
  const ChoiceRanker& ranker = basis == Basis::choices ? model.ranker : model.content_ranker;
  return ranker.score(ranker_features(user, items, basis, signals));
}

}  // namespace

std::vector<float> choice_scores(const ChoiceModel& model, const UserSignals& user,
                                 const std::vector<Index>& items) {
  const ItemView& view = user.items();
  // Without a history only the trend is known, and an item without choices or content has the least of it.
  std::vector<float> scores(items.size());
  const auto by_trend = [&](Index item) {
    return std::log(view.trend.share[model.signals.chosen(item) ? item : view.trend.leaders.back()]);
  };
  if (user.n_counted() == 0) {
    std::transform(items.begin(), items.end(), scores.begin(), by_trend);
    return scores;
  }
  for_blocks(model.signals, items, [&](Basis basis, const auto& block, const auto& positions) {
    const std::vector<float> found = ranked(model, user, block, basis, measure(user, block, basis));
    for (Index k = 0; k < count(block); ++k) {
      const bool blank = basis == Basis::content && view.words(block[k]).size == 0;
      scores[positions[k]] = blank ? by_trend(block[k]) : found[k];
    }
  });
  return scores;
}

std::vector<Index> choice_reasons(const ChoiceModel& model, const UserSignals& user,
                                  const std::vector<Index>& items) {
  std::vector<Index> reasons(items.size(), -1);
  UserSignals term(user.items(), model.scratch.borrow());
  for_blocks(model.signals, items, [&](Basis basis, const auto& block, const auto& positions) {
    const Panel whole = measure(user, block, basis);
    const std::vector<float> scores = ranked(model, user, block, basis, whole);
    std::vector<float> largest_gain(block.size(), kLeastGain);
    for (Index c = 0; c < user.history().size; ++c) {
      term.load_term(user, c);
      Panel rest = measure(term, block, basis);
      std::transform(whole.row(0), whole.row(kSignals), rest.row(0), rest.row(0), std::minus<>());
      const std::vector<float> without = ranked(model, user, block, basis, rest);
      for (Index k = 0; k < count(block); ++k) {
        const Index own = user.history()[c].item;
        if (!(scores[k] - without[k] > largest_gain[k]) || own == block[k]) continue;
        largest_gain[k] = scores[k] - without[k];
        reasons[positions[k]] = own;
      }
    }
  });
  return reasons;
}

}  // namespace fuserec
