// Model::recommend.
#include "recommend/choice_lists.h"
#include "recommend/rating_lists.h"
#include "support/require.h"

namespace fuserec {
namespace {

constexpr Index kUsersPerBlock = 32;

// Where each user's rows begin, if all get as many as they might. The last entry is the total.
std::vector<Offset> first_rows(const Request& request, const std::vector<Index>& users) {
  std::vector<Offset> first{0};
  for (const Index user : users) {
    require(user < request.n_users(), "user index ", user, " is out of range");
    first.push_back(first.back() + std::min(request.options.n, request.n_candidates(user)));
  }
  check_list_rows(first.back());
  return first;
}

template <class Visit>
void for_columns(Recommendations& lists, Visit visit) {
  for (auto* column : {&lists.user, &lists.item, &lists.because}) visit(*column);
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

Recommendations empty_lists(const Request& request, Offset n_rows) {
  Recommendations lists;
  for_columns(lists, [&](auto& column) { column.resize(n_rows); });
  if (!request.predictor) lists.prediction = lists.std = {};
  if (!request.options.reasons) lists.because = {};
  return lists;
}

void write_list(const Request& request, Index user, const std::vector<Pick>& picks, Offset row,
                Recommendations& lists) {
  for (Index k = 0; k < count(picks); ++k, ++row) {
    lists.user[row] = user;
    lists.rank[row] = k + 1;
    lists.item[row] = picks[k].item;
    lists.score[row] = picks[k].score;
    if (request.options.reasons) lists.because[row] = picks[k].because;
    if (!request.predictor) continue;
    lists.prediction[row] = request.predictor->rating(picks[k].parts, true);
    lists.std[row] = request.predictor->std(picks[k].parts);
  }
}

}  // namespace

Recommendations Model::recommend(const std::vector<Index>& users, const RecommendOptions& options,
                                 const Additions& additions) const {
  Execution execution(options.runtime);
  const Request request(*state_, options, additions, execution);
  const std::vector<Offset> first = first_rows(request, users);
  Recommendations lists = empty_lists(request, first.back());

  if (options.rank_by == RankBy::rating) {
    const std::shared_ptr<const Catalog> catalog = catalog_for(request, execution);
    PerThread<std::optional<RatingLists>> makers(execution);
    execution.for_chunks(count(users), kUsersPerBlock, [&](Offset begin, Offset end, int thread) {
      std::optional<RatingLists>& maker = makers[thread];
      if (!maker) maker.emplace(request, catalog.get(), std::min(kUsersPerBlock, count(users)));
      maker->load(&users[begin], Index(end - begin));
      for (Offset k = begin; k < end; ++k)
        write_list(request, users[k], maker->list(Index(k - begin)), first[k], lists);
    });
  } else {
    const RequestedItems items(*state_, request.extension, options.occasion.time, execution);
    PerThread<std::optional<ChoiceLists>> makers(execution);
    execution.for_each(count(users), kUsersPerBlock / 4, [&](Index k, int thread) {
      if (!makers[thread]) makers[thread].emplace(request, items);
      write_list(request, users[k], makers[thread]->list(users[k]), first[k], lists);
    });
  }
  drop_unused_rows(lists);
  return lists;
}

void Model::prepare_lists(const Runtime& runtime) const {
  Execution execution(runtime);
  state_->choice_model(execution);
}

}  // namespace fuserec
