// Adding up the terms of a history.
#include "choices/user_signals.h"

#include <cmath>

#include "data/embedding.h"
#include "support/prefetch.h"

namespace fuserec {
namespace {

constexpr float kRecentDecay = 0.9f, kLatestDecay = 0.5f;  // Per step back in the history.
constexpr float kNegligible = 1e-3f;

// The mean of decay^steps over the steps [first, first + n), which choices at one time share.
float mean_decay(float decay, Index first, Index n) {
  if (first > 100) return 0;
  const float mass = std::pow(decay, float(first));
  return mass < kNegligible ? 0 : mass * (1 - std::pow(decay, float(n))) / ((1 - decay) * float(n));
}

}  // namespace

UserSignals::UserSignals(const ItemView& view, std::shared_ptr<SignalScratch> scratch)
    : items_(view), scratch_(std::move(scratch)), taste_(2, view.signals.taste.cols) {
  scratch_->slot.resize(view.signals.n_items());
  scratch_->profile.resize(view.signals.content.words.cols);
  reserve(1);
}

void UserSignals::clear() {
  SignalScratch& s = *scratch_;
  for (Index slot = 1; slot < s.n_slots; ++slot) s.slot[s.item[slot]] = 0;
  for (std::vector<Weightings>& sums : s.sums) std::fill_n(sums.begin(), s.n_slots, Weightings{});
  std::fill_n(s.second_hop.begin(), s.n_slots, 0.0f);
  for (const Index word : s.words) s.profile[word] = {};
  s.words.clear();
  s.n_slots = 1;
  std::fill(taste_.row(0), taste_.row(2), 0.0f);
}

void UserSignals::reserve(Index n_more) {
  SignalScratch& s = *scratch_;
  if (s.n_slots + n_more < count(s.item)) return;
  const Offset size = 2 * (Offset(s.n_slots) + n_more);
  for (std::vector<Weightings>& sums : s.sums) sums.resize(size);
  s.second_hop.resize(size);
  s.item.resize(size);
}

// Gives the item a slot if it has none. There must be room.
Index UserSignals::slot_of(Index item) {
  SignalScratch& s = *scratch_;
  if (s.slot[item] == 0) s.item[s.slot[item] = s.n_slots++] = item;
  return s.slot[item];
}

// This is the hottest loop of a list. It repeats slot_of() without a branch, which would be guessed wrong.
void UserSignals::add_row(SparseRow row, const Weightings& given, Index signal) {
  reserve(row.size);
  SignalScratch& s = *scratch_;
  const Weightings weights = given;
  const bool with_squares = signal == kPrecision && !items_.signals.timed();
  const Weightings squared{{0, 0, 0, with_squares ? weights[kAll] : 0}};
  Weightings* sums = s.sums[signal / kWeightings].data();
  Index *slots = s.slot.data(), *items = s.item.data(), next = s.n_slots;
  for (Index k = 0; k < row.size; ++k) {
    const Index item = items[next] = row.column[k], fresh = slots[item] == 0;
    const Index slot = slots[item] += next & -fresh;
    next += fresh;
    Weightings terms = weights;
    add_scaled(terms, std::abs(row.value[k]), squared);
    add_scaled(sums[slot], row.value[k], terms);
  }
  s.n_slots = next;
}

void UserSignals::prefetch_item(Index item) const {
  const ItemSignals& signals = items_.signals;
  if (!signals.chosen(item)) return;
  prefetch(row_of(signals.precision, item));
  prefetch(signals.taste.row(item), signals.taste.cols);
}

void UserSignals::add_item(Index item, const Weightings& weights) {
  const ItemSignals& signals = items_.signals;
  add_row(row_of(signals.precision, item), weights, kPrecision);
  if (weights[kRecent] > 0) add_row(row_of(signals.transitions, item), weights, kTransitions);
  add_row(items_.neighbours(item), weights, kNeighbours);
  add_row(row_of(signals.content.unchosen, item), weights, kNeighbours);
  const SparseRow words = items_.words(item);
  scratch_->words.insert(scratch_->words.end(), words.column, words.column + words.size);
  for (Index k = 0; k < words.size; ++k)
    add_scaled(scratch_->profile[words.column[k]], words.value[k], weights);
  if (!signals.chosen(item)) return;
  const float scale = embedding_weight(signals.counts[item]), *vector = signals.taste.row(item);
  for (const Index row : {0, 1}) {
    const float weight = scale * weights[row == 0 ? kAll : kLatest];
    float* taste = taste_.row(row);
    for (Index c = 0; weight > 0 && c < signals.taste.cols; ++c) taste[c] += weight * vector[c];
  }
}

void UserSignals::add_second_hop() {
  SignalScratch& s = *scratch_;
  for (Index next = 1; next <= count(seeds_); ++next) {
    if (next < count(seeds_)) prefetch_item(seeds_[next]);
    const Index seed = seeds_[next - 1];
    const float weight = s.sums[0][s.slot[seed]][kAll];
    if (weight == 0) continue;
    const SparseRow row = row_of(items_.signals.precision, seed);
    reserve(row.size);
    for (Index k = 0; k < row.size; ++k) s.second_hop[slot_of(row.column[k])] += weight * row.value[k];
  }
}

void UserSignals::mark_seen() {
  reserve(history_.size);
  for (const Choice& choice : history_) {
    if (choice.item < items_.signals.n_items()) slot_of(choice.item);
  }
  n_seen_ = scratch_->n_slots - 1;
}

void UserSignals::load(History history) {
  clear();
  history_ = history;
  const ItemSignals& signals = items_.signals;
  mark_seen();
  weights_.assign(history.size, Weightings{});
  n_counted_ = 0;
  double log_lifts = 0;
  for (Index begin = 0, end = 0; begin < history.size; begin = end) {
    end = history.end_of_tie(begin);
    const auto decayed = [&](float decay) {
      return signals.timed() ? mean_decay(decay, history.size - end, end - begin) : 0;
    };
    const float recent = decayed(kRecentDecay), latest = decayed(kLatestDecay);
    for (Index k = begin; k < end; ++k) {
      const Choice& choice = history[k];
      if (k + 1 < history.size) prefetch_item(history[k + 1].item);
      if (choice.disliked() || !(signals.chosen(choice.item) || items_.words(choice.item).size > 0)) continue;
      weights_[k] = {{1, choice.strength, recent, latest}};
      add_item(choice.item, weights_[k]);
      ++n_counted_;
      if (signals.chosen(choice.item))
        log_lifts += items_.trend.log_shares[choice.item][0] + std::log(float(signals.n_items()));
    }
  }
  mainstream_ = float(log_lifts / (n_counted_ + 1));
  rank_roughly();
  seeds_.clear();
  for (const SparseEntry& entry : most_promising(signals.n_shortlisted / 3 + 1, nullptr))
    seeds_.push_back(entry.column);
  add_second_hop();
  const Panel best = measure(seeds_);
  for (Index signal = 0; signal < kSignals; ++signal) {
    peaks_[signal] = std::accumulate(best.row(signal), best.row(signal + 1), 0.0f,
                                     [](float a, float b) { return std::max(a, b); });
  }
}

void UserSignals::load_term(const UserSignals& whole, Index k) {
  clear();
  history_ = {&whole.history_[k], 1};
  weights_ = {whole.weights_[k]};
  seeds_ = whole.seeds_;
  mark_seen();
  if (weights_[0][kAll] > 0) add_item(history_[0].item, weights_[0]);
  add_second_hop();
}

}  // namespace fuserec
