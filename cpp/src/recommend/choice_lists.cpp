#include "recommend/choice_lists.h"

#include "choices/scorer.h"
#include "choices/similarity.h"

namespace fuserec {
namespace {

constexpr Index kFewCandidates = 1000;  // So many are all scored, and more only filter the shortlist.
constexpr Index kUnchosenShortlisted = 4;
constexpr Index kSpareForDiversity = 90;
constexpr double kLikenessCost = 10;  // In the score, at a diversity of 1.

// The normal distribution function is taken as a logistic one, whose tail is safer. It is never positive.
double log_chance_of_liking(const Request& request, const Parts& parts) {
  const double sd = request.model.std_scale * std::sqrt(parts.variance);
  const double z = 1.7 * (parts.total() - request.model.data->mean_value) / (sd + 1e-9);
  return std::isnan(z) ? 0 : std::min(z, 0.0) - std::log1p(std::exp(-std::abs(z)));
}

}  // namespace

RequestedItems::RequestedItems(const ModelState& model, const Extension& extension, double time,
                               Execution& execution)
    : choices(model.choice_model(execution)) {
  const ItemSignals& signals = choices.signals;
  if (extension.items.values.rows > 1)
    added_ =
        describe_new_items(signals.content, *model.data, extension.item_words, extension.items, execution);
  const Index n_periods = signals.timeline.period_of(time) + 1;
  if (!std::isnan(time) && n_periods < signals.timeline.n_periods())
    earlier_trend_.emplace(signals.timeline, n_periods, signals.n_items());
}

ChoiceLists::ChoiceLists(const Request& request, const RequestedItems& items)
    : request_(request), choices_(items.choices), signals_(items.view(), choices_.scratch.borrow()) {}

const std::vector<Pick>& ChoiceLists::list(Index user) {
  const RecommendOptions& options = request_.options;
  request_.describe(user, user_);
  signals_.load({user_.history.data(), count(user_.history)});
  const Index n = std::min(options.n, request_.n_candidates(user));
  const Index n_picks = n + (options.diversity > 0 ? kSpareForDiversity : 0);
  gather_candidates(n);
  pick_best(n_picks);
  if (options.diversity > 0) diversify();
  if (options.reasons) {
    const std::vector<Index> reasons = choice_reasons(choices_, signals_, picked_items());
    for (Index k = 0; k < count(picks_); ++k) picks_[k].because = reasons[k];
  }
  return picks_;
}

void ChoiceLists::gather_candidates(Index n) {
  const ItemSignals& known = choices_.signals;
  const std::vector<Index>* given = request_.options.candidate_pairs ? &user_.own_candidates
                                    : request_.candidates            ? &*request_.candidates
                                                                     : nullptr;
  items_.clear();
  const auto allowed = [&](Index item) {
    return !request_.bars(user_, item) && (!given || holds(*given, item));
  };
  const auto add_if_allowed = [&](Index item) {
    if (allowed(item)) items_.push_back(item);
  };
  if (given && count(*given) <= kFewCandidates) {
    std::for_each(given->begin(), given->end(), add_if_allowed);
    return;
  }

  const bool filters = given || !user_.excluded.empty() || !request_.excluded_items.empty();
  const ItemFilter filter = filters ? ItemFilter(allowed) : nullptr;
  const Offset long_enough = std::max<Offset>(known.n_shortlisted, Offset(2) * n);
  const bool all = known.n_items() <= std::max<Offset>(long_enough, kFewCandidates);
  const Index wanted = all ? known.n_items() : Index(long_enough);
  for (const SparseEntry& entry : signals_.shortlist(wanted, filter)) items_.push_back(entry.column);
  if (!all && count(items_) >= wanted) {
    for (const SparseEntry& entry : signals_.shortlist_by_content(kUnchosenShortlisted, false, filter))
      items_.push_back(entry.column);
  } else {
    for (Index item = 0; item < known.n_items(); ++item) {
      if (!known.chosen(item) && !signals_.has_seen(item)) add_if_allowed(item);
    }
  }
  // No shortlist holds the seen items, the new ones or the unknown ones.
  for (Index k = 0; !request_.options.exclude_seen && k < count(user_.seen); ++k) {
    if (user_.seen[k] < known.n_items()) add_if_allowed(user_.seen[k]);
  }
  for (Index item = known.n_items(); item < request_.n_items(); ++item) add_if_allowed(item);
  if (given) std::for_each(given->begin(), std::lower_bound(given->begin(), given->end(), 0), add_if_allowed);
}

// The term for liking only lowers a score. So candidates are taken by falling choice score, and ratings are
// predicted only until that falls below the worst of the picks, which a heap keeps at its top.
void ChoiceLists::pick_best(Index n_picks) {
  const std::vector<float> scores = choice_scores(choices_, signals_, items_);
  SparseEntries queue(items_.size());
  for (Index k = 0; k < count(items_); ++k)
    queue[k] = {items_[k], std::isnan(scores[k]) ? std::numeric_limits<float>::lowest() : scores[k]};
  const auto lower = [](const SparseEntry& a, const SparseEntry& b) { return a.value < b.value; };
  std::make_heap(queue.begin(), queue.end(), lower);
  picks_.clear();
  for (auto end = queue.end(); n_picks > 0 && end != queue.begin();
       std::pop_heap(queue.begin(), end--, lower)) {
    Pick pick{queue[0].column, queue[0].value, {}};
    if (count(picks_) == n_picks && pick.score < picks_[0].score) break;
    if (request_.predictor) {
      pick.parts = request_.predict(user_, pick.item);
      pick.score += log_chance_of_liking(request_, pick.parts);
    }
    picks_.push_back(pick);
    std::push_heap(picks_.begin(), picks_.end());
    if (count(picks_) <= n_picks) continue;
    std::pop_heap(picks_.begin(), picks_.end());
    picks_.pop_back();
  }
  std::sort_heap(picks_.begin(), picks_.end());
}

// Maximal marginal relevance: each place goes to the best item, after a cost for its likeness to the closest
// of those above it. The scores take in that cost, and so still fall.
void ChoiceLists::diversify() {
  const Likeness likeness(signals_.items(), picked_items());
  const std::vector<Pick> plain = picks_;
  std::vector<Index> left(plain.size());
  std::iota(left.begin(), left.end(), 0);
  const double cost = kLikenessCost * request_.options.diversity;
  std::vector<Pick> listed;
  while (!left.empty() && count(listed) < request_.options.n) {
    const auto best =
        std::min_element(left.begin(), left.end(), [&](Index a, Index b) { return picks_[a] < picks_[b]; });
    const Index taken = *best;
    left.erase(best);
    listed.push_back(picks_[taken]);
    for (const Index k : left)
      picks_[k].score = std::min(picks_[k].score, plain[k].score - cost * likeness(k, taken));
  }
  picks_ = std::move(listed);
}

std::vector<Index> ChoiceLists::picked_items() const {
  std::vector<Index> items;
  for (const Pick& pick : picks_) items.push_back(pick.item);
  return items;
}

}  // namespace fuserec
