#include "sharding/sharded_fit.h"

#include "factors/likelihood/effect_table.h"
#include "model/check_options.h"
#include "model/fit_stages.h"
#include "support/require.h"

namespace fuserec {
namespace {

// Runs of users with about equal numbers of rows. None is without rows.
std::vector<Index> cut_users(const Dataset& data, bool with_events, Index most_shards) {
  std::vector<Index> n_rows(data.users.size), first_user{0};
  for (Index user = 0; user < data.users.size; ++user) n_rows[user] = data.users.ratings.size(user);
  for (Index r = 0; with_events && r < count(data.events.user); ++r) ++n_rows[data.events.user[r]];
  const Offset total = std::accumulate(n_rows.begin(), n_rows.end(), Offset(0));
  Offset before = 0;
  for (Index user = 0; user < data.users.size; before += n_rows[user++]) {
    if (n_rows[user] > 0 && before * most_shards >= total * count(first_user)) first_user.push_back(user);
  }
  first_user.push_back(data.users.size);
  return first_user;
}

// `total` is the size that `whole` will reach.
template <class T>
void append(std::vector<T>& whole, const std::vector<T>& part, std::size_t total = 0) {
  whole.reserve(total);
  whole.insert(whole.end(), part.begin(), part.end());
}

// All shards have the same items and priors, so only what is per user or per rating is added.
void append_users(const Dataset& data, Index first_user, FactorModel part, FactorModel& whole) {
  for (const auto grid : {&FactorSide::mean, &FactorSide::variance, &FactorSide::embedding}) {
    Grid<float>& rows = whole.users.*grid;
    append(rows.values, (part.users.*grid).values, std::size_t(data.users.size) * rows.cols);
    rows.rows += (part.users.*grid).rows;
  }
  append(whole.users.noise_scale, part.users.noise_scale);
  append(whole.users.degree, part.users.degree);
  append(whole.residual, part.residual, data.size());
  append(whole.sd, part.sd, data.size());
  for (Index k = 0; k < count(whole.effects); ++k) {
    EffectTable &table = whole.effects[k], &cells = part.effects.at(k);
    if (!table.by_user) continue;
    for (const std::int64_t key : cells.keys)
      table.keys.push_back(key + cell_key(table, data, first_user, 0, nullptr));
    append(table.mean, cells.mean);
    append(table.variance, cells.variance);
  }
}

}  // namespace

bool ShardedFit::supports(const Options& options) { return !wants_fused_model(options); }

ShardedFit::ShardedFit(const PreparedData& prepared, const Options& options) : options_(options) {
  model_->data = prepared.dataset();
  check_options(options, *model_->data);
  require(supports(options), "the fused model cannot be sharded");
}

Index ShardedFit::next_stage(Index most_shards, const Runtime& runtime) {
  require(most_shards > 0, "a fit needs at least one shard");
  const Dataset& data = *model_->data;
  Execution execution(runtime);
  if (stage_ == Stage::start && data.size() > 0) {
    plan_ = plan_factors(data, factor_options_of(options_), nullptr, execution);
    stage_ = Stage::factors;
  } else if (stage_ == Stage::start || stage_ == Stage::factors) {
    finish_ratings(execution);
    stage_ = Stage::choices;
  } else {
    stage_ = Stage::finished;
    return 0;
  }
  first_user_ = cut_users(data, stage_ == Stage::choices, most_shards);
  return count(first_user_) - 1;
}

ShardTask ShardedFit::task(Index shard) const {
  return cut_task(*model_->data, first_user_.at(shard), first_user_.at(shard + 1),
                  stage_ == Stage::factors ? &plan_ : nullptr, factor_options_of(options_));
}

void ShardedFit::take(Index shard, ShardResult result) {
  if (result.choices) {
    const_cast<ChoiceModel&>(*result.choices).index();
    model_->choices.share([&] { return result.choices; });
  } else if (result.factors && shard == 0) {
    factors_ = std::move(*result.factors);
  } else if (result.factors) {
    append_users(*model_->data, first_user_.at(shard), std::move(*result.factors), factors_);
  }
}

// The stages that are left take one pass over the ratings, or look at a sample.
void ShardedFit::finish_ratings(Execution& execution) {
  const Dataset& data = *model_->data;
  if (data.size() > 0) {
    execution.enter("factors");
    complete_factors(data, Graph(data, kAlone, execution), factors_, execution);
    model_->factors = std::make_shared<const FactorModel>(std::move(factors_));
  }
  Options without_choices = options_;
  without_choices.draft = true;
  fit_stages(*model_, without_choices, nullptr, execution);
}

}  // namespace fuserec
