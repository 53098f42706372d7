// Model::recommend.
#include "recommend/ranker.h"
#include "support/require.h"

namespace fuserec {
namespace {

constexpr Index kUsersPerBlock = 32;
constexpr Offset kMostRows = std::numeric_limits<Index>::max();

// Where each user's rows begin, if all get as many as they might. The last entry is the total.
std::vector<Offset> first_rows(const Request& request, const std::vector<Index>& users) {
  std::vector<Offset> first{0};
  std::vector<Index> own;
  for (const Index user : users) {
    require(user < request.predictor.n_users(), "user index ", user, " is out of range");
    own.clear();
    if (request.own_candidates) request.own_candidates->append(user, own);
    const Index n_candidates = request.catalog ? request.catalog->size() : count(own);
    first.push_back(first.back() + std::min(request.options.n, n_candidates));
  }
  require(first.back() <= kMostRows, "the lists would have ", first.back(), " rows, and the limit is ",
          kMostRows, ": ask for fewer users at a time, or lower n");
  return first;
}

template <class Visit>
void for_columns(Recommendations& lists, Visit visit) {
  for (auto* column : {&lists.user, &lists.item}) visit(*column);
  for (auto* column : {&lists.score, &lists.prediction, &lists.std}) visit(*column);
  visit(lists.rank);
}

// A row that no item took still has rank 0. The ranks move last.
void drop_unused_rows(Recommendations& lists) {
  if (std::find(lists.rank.begin(), lists.rank.end(), 0) == lists.rank.end()) return;
  for_columns(lists, [&](auto& column) {
    Index kept = 0;
    for (Index row = 0; row < count(column); ++row) {
      if (lists.rank[row] > 0) column[kept++] = column[row];
    }
    column.resize(kept);
  });
}

}  // namespace

Recommendations Model::recommend(const std::vector<Index>& users, const RecommendOptions& options,
                                 const Additions& additions) const {
  Execution execution(options.runtime);
  const Predictor predictor(*state_, additions, execution);
  const Request request(*state_, predictor, options, execution);
  const std::vector<Offset> first = first_rows(request, users);
  const Dataset& data = *state_->data;

  Recommendations lists;
  for_columns(lists, [&](auto& column) { column.resize(first.back()); });
  PerThread<std::optional<Ranker>> rankers(execution);
  execution.for_chunks(count(users), kUsersPerBlock, [&](Offset begin, Offset end, int thread) {
    std::optional<Ranker>& ranker = rankers[thread];
    if (!ranker) ranker.emplace(request, std::min(kUsersPerBlock, count(users)));
    ranker->load(&users[begin], Index(end - begin));
    for (Offset k = begin; k < end; ++k) {
      Offset row = first[k];
      for (const Pick& pick : ranker->list(Index(k - begin))) {
        lists.user[row] = users[k];
        lists.rank[row] = Index(row - first[k] + 1);
        lists.item[row] = pick.item;
        lists.score[row] = data.centre + data.scale * pick.score;
        lists.prediction[row] = predictor.rating(pick.parts, true);
        lists.std[row++] = predictor.std(pick.parts);
      }
    }
  });
  drop_unused_rows(lists);
  return lists;
}

}  // namespace fuserec
