// Fitting the choice model. The steps can be called one by one, for example to refresh the signals on more
// rows while the rankers stay.
#pragma once

#include "choices/choice_model.h"
#include "choices/hold_out.h"

namespace fuserec {

// The sizes that an Effort stands for.
struct ChoiceBudget {
  ChoiceBudget(Effort effort, const Choices& choices);

  Index n_neighbours;  // Of an item in the precision matrix; at most 255.
  Index rank;
  Index n_shortlisted;
  Index n_cases, n_content_cases, n_epochs;
  double most_left_out;  // If a larger share of the choices is held out, the costly signals are fitted again.
};

// Fits the counts and the timeline, which is cheap.
void fit_popularity(const Choices& choices, ItemSignals& signals, Execution& execution);
// Fits the precision, the transitions and the taste.
void fit_relations(const Choices& choices, const ChoiceBudget& budget, ItemSignals& signals,
                   Execution& execution);
// Fits both rankers. The model's signals must not have seen the cases' targets.
void fit_rankers(const std::vector<HeldOut>& cases, const ChoiceBudget& budget, ChoiceModel& model,
                 Execution& execution);

// `earlier` may be null. Otherwise it was fitted on most of these rows, and lends its rankers if they suit.
ChoiceModel fit_choices(const Dataset& data, Effort effort, std::uint64_t seed, const ChoiceModel* earlier,
                        const Shards& shards, Execution& execution);

}  // namespace fuserec
