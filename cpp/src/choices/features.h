// The ranker's features: a constant, the item's popularity, the length and the popularity of the history, and
// each signal as a share of the user's peak and as that share's logarithm.
#pragma once

#include "choices/user_signals.h"

namespace fuserec {

// Where the signals of an item come from: its own choices, or its neighbours by content.
enum class Basis { choices, content };

Panel measure(const UserSignals& user, const std::vector<Index>& items, Basis basis);

// A row per feature and a column per item. `signals` is what measure() gives for them.
Panel ranker_features(const UserSignals& user, const std::vector<Index>& items, Basis basis,
                      const Panel& signals);

// Per feature: the linear weight that a ranker has without any examples. Popularity decides the most.
std::vector<float> prior_weights(const ItemSignals& signals, Basis basis);

}  // namespace fuserec
