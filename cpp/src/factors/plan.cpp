#include "factors/plan.h"

namespace fuserec {
namespace {

constexpr int kRank = 14;
constexpr int kTraits = 16;
constexpr int kEmbedding = 32;
constexpr int kEmbeddingIterations = 8;
constexpr int kSweeps = 20;
constexpr int kDraftSweeps = 12;
constexpr int kWarmSweeps = 10;
constexpr float kDamping = 0;

}  // namespace

Plan make_plan(const Dataset&, const Graph&, const FactorOptions& options, const FactorModel* warm) {
  return {warm ? warm->rank : options.rank.value_or(kRank),
          kTraits,
          kEmbedding,
          kEmbeddingIterations,
          warm            ? kWarmSweeps
          : options.draft ? kDraftSweeps
                          : kSweeps,
          kDamping};
}

}  // namespace fuserec
