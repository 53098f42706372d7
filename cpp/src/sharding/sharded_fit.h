// One fit whose two costly stages, the factors and the choice model, run on workers. This is the client's
// part.
//
//   while there is a next_stage():  send each task(shard) to run_task(), and take() the results in order
#pragma once

#include "fuserec/fit.h"
#include "model/state.h"
#include "sharding/shard_task.h"

namespace fuserec {

class ShardedFit {
 public:
  // The thesis's fused model couples all users, so it cannot be sharded.
  static bool supports(const Options& options);

  ShardedFit(const PreparedData& prepared, const Options& options);

  // Completes the stage before, and cuts the users into at most so many shards for the next. Returns their
  // number, or 0 when the model is finished.
  Index next_stage(Index most_shards, const Runtime& runtime);
  // A stage may be run again, and then gets the same tasks.
  ShardTask task(Index shard) const;
  void take(Index shard, ShardResult result);

  Model model() const { return Model(model_); }

 private:
  enum class Stage { start, factors, choices, finished };

  void finish_ratings(Execution& execution);

  const std::shared_ptr<ModelState> model_ = std::make_shared<ModelState>();
  Options options_;
  Stage stage_ = Stage::start;
  std::vector<Index> first_user_;  // Per shard, and the number of users.
  FactorPlan plan_;
  FactorModel factors_;
};

}  // namespace fuserec
