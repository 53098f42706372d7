// What a worker is sent, to fit one stage together with the other workers. docs/cluster.md describes the
// whole.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "choices/choice_model.h"
#include "factors/fit_factors.h"

namespace fuserec {

using Bytes = std::vector<std::uint8_t>;

struct ShardTask {
  Dataset data;  // The rows of a run of users, who are numbered from 0 here, and all items.
  Index first_user = 0;
  // What Dataset::index() would derive from all rows.
  std::vector<Index> rated_items;
  double mean_value = 0, typical_count = 1;

  FactorOptions options;
  std::optional<FactorPlan> plan;  // Without it, the stage is the choice model.
};

// Each shard returns its own users' part of the factors. The first returns the choice model.
struct ShardResult {
  std::optional<FactorModel> factors;
  std::shared_ptr<const ChoiceModel> choices;
};

// The task of the users from `begin` up to `end`. With a plan it has no events.
ShardTask cut_task(const Dataset& data, Index begin, Index end, const FactorPlan* plan,
                   const FactorOptions& options);

// Every shard must run at the same time.
ShardResult run_task(ShardTask task, Shards& shards, const Runtime& runtime);

// These are in io/shard_messages.cpp. Both ends must have the same version of the library.
Bytes to_bytes(const ShardTask& task);
Bytes to_bytes(const ShardResult& result);
ShardTask read_task(std::string_view bytes);
ShardResult read_result(std::string_view bytes);

}  // namespace fuserec
