#include "choices/fit_choices.h"

#include "choices/examples.h"
#include "choices/item_precision.h"
#include "choices/transitions.h"
#include "data/embedding.h"

namespace fuserec {
namespace {

constexpr int kSubspaceIterations = 5;

Graph graph_of(const Choices& choices) {
  std::vector<Index> item;
  item.reserve(choices.all.size());
  for (const Choice& choice : choices.all) item.push_back(choice.item);
  return Graph(choices.n_items, choices.start, std::move(item), *choices.shards);
}

// The mean length of a history. Long ones support more neighbours and more directions of taste.
Index mean_length(const Choices& choices) {
  Index n_active = 0;
  for (Index user = 0; user < choices.n_users(); ++user) n_active += choices.of(user).size > 0;
  return Index(choices.total() / std::max(choices.shards->total(double(n_active)), 1.0));
}

Index n_all_users(const Choices& choices) { return Index(choices.shards->total(double(choices.n_users()))); }

bool differ_in_strength(const Choices& choices) {
  std::vector<float> strengths;  // A shard shows two different ones if it has them.
  for (Index k = 0; k < count(choices.all) && count(strengths) < 2; ++k) {
    if (k == 0 || choices.all[k].strength != strengths[0]) strengths.push_back(choices.all[k].strength);
  }
  strengths = choices.shards->joined(std::move(strengths));
  return std::adjacent_find(strengths.begin(), strengths.end(), std::not_equal_to<>()) != strengths.end();
}

// The rank is bounded by the choices per row, and by the shorter side of the matrix.
Index supported_rank(const Choices& choices) {
  const Offset n_users = n_all_users(choices), n_items = choices.n_items,
               shorter = std::min(n_users, n_items);
  const Offset by_choices = 1 + 24 * Offset(choices.total()) / (n_users + n_items);
  const Offset by_shape =
      std::max<Offset>({64, shorter / 48, std::min<Offset>(mean_length(choices) * 3 / 2, shorter / 20)});
  return Index(std::min<Offset>(whole_lines(Index(std::min(by_choices, by_shape))), 1 + shorter / 4));
}

Grid<float> fit_taste(const Choices& choices, Index rank, Execution& execution) {
  const Panel items =
      embed(graph_of(choices), rank, kSubspaceIterations, 0, *choices.shards, execution).items;
  return items.to_grid(items.width());
}

}  // namespace

ChoiceBudget::ChoiceBudget(Effort effort, const Choices& choices) {
  const bool quick = effort == Effort::quick;
  n_neighbours = quick ? 32 : std::clamp(2 * mean_length(choices), 144, 224);
  rank = std::min(quick ? 16 : 256, supported_rank(choices));
  n_shortlisted = quick ? 48 : 144;
  // A case in time has one target, and any other has several.
  const Index n_users = n_all_users(choices), n_choices = Index(choices.total());
  n_cases = choices.timed ? std::clamp(n_users, 8000, 12000)
                          : std::clamp(std::max(n_users / 4, n_choices / 100), 3000, 8000);
  if (quick) n_cases = choices.timed ? 800 : 400;
  n_content_cases = n_cases / 6;
  n_epochs = 10;
  most_left_out = quick ? 0.05 : 0.01;
}

void fit_popularity(const Choices& choices, ItemSignals& signals, Execution& execution) {
  signals.counts = choices.item_counts();
  signals.timeline = fit_timeline(choices, execution);
}

void fit_relations(const Choices& choices, const ChoiceBudget& budget, ItemSignals& signals,
                   Execution& execution) {
  execution.enter("item precision");
  signals.precision = fit_item_precision(choices, budget.n_neighbours, execution);
  execution.enter("transitions and taste");
  if (choices.timed) signals.transitions = fit_transitions(choices, 2 * budget.n_neighbours, execution);
  signals.taste = fit_taste(choices, budget.rank, execution);
}

void fit_rankers(const std::vector<HeldOut>& cases, const ChoiceBudget& budget, ChoiceModel& model,
                 Execution& execution) {
  execution.enter("examples");
  Examples examples = make_examples(model.signals, cases, budget.n_content_cases, execution);
  execution.enter("ranker");
  const auto fit = [&](std::vector<Example>& some, Basis basis) {
    return fit_ranker(std::move(some), prior_weights(model.signals, basis), budget.n_epochs, execution);
  };
  model.ranker = fit(examples.by_choices, Basis::choices);
  model.content_ranker = fit(examples.by_content, Basis::content);
}

ChoiceModel fit_choices(const Dataset& data, Effort effort, std::uint64_t seed, const ChoiceModel* earlier,
                        const Shards& shards, Execution& execution) {
  execution.enter("content");
  Choices choices = collect_choices(data, shards, execution);
  const ChoiceBudget budget(effort, choices);
  ChoiceModel model;
  ItemSignals& signals = model.signals;
  signals.n_shortlisted = budget.n_shortlisted;
  signals.graded = differ_in_strength(choices);
  signals.content = fit_content(data, choices.item_counts(), execution);

  if (earlier && earlier->signals.graded == signals.graded &&
      earlier->signals.content.empty() == signals.content.empty()) {
    model.ranker = earlier->ranker;
    model.content_ranker = earlier->content_ranker;
    fit_popularity(choices, signals, execution);
    fit_relations(choices, budget, signals, execution);
    model.index();
    return model;
  }

  const double n_choices = choices.total();
  const std::vector<HeldOut> cases = hold_out(choices, budget.n_cases, seed);
  const double held_share = 1 - choices.total() / std::max(n_choices, 1.0);
  fit_popularity(choices, signals, execution);
  fit_relations(choices, budget, signals, execution);
  fit_rankers(cases, budget, model, execution);

  choices = {};
  choices = collect_choices(data, shards, execution);
  fit_popularity(choices, signals, execution);
  if (held_share > budget.most_left_out) fit_relations(choices, budget, signals, execution);
  model.index();
  return model;
}

}  // namespace fuserec
