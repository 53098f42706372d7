// Model::similar_items.
#include "choices/similarity.h"
#include "predict/extend.h"
#include "recommend/choice_lists.h"
#include "support/require.h"

namespace fuserec {

SimilarItems Model::similar_items(const std::vector<Index>& items, Index n, const Additions& additions,
                                  const Runtime& runtime) const {
  require(n >= 0, "n must be at least 0, not ", n);
  Execution execution(runtime);
  const Extension extension = extend(*state_->data, additions);
  const Index n_all = n_items() + additions.item_features.rows;
  for (const Index item : items) require(item < n_all, "item index ", item, " is out of range");
  check_list_rows(Offset(count(items)) * std::min(n, n_all));
  const RequestedItems requested(*state_, extension, kNaN, execution);
  SparseMatrix found = build_rows(count(items), n_all, execution, [&](Index k, int, SparseEntries& out) {
    out = most_similar(requested.view(), items[k], n);
  });

  SimilarItems similar{{}, {}, std::move(found.column), {found.value.begin(), found.value.end()}};
  for (Index k = 0; k < count(items); ++k) {
    for (Index rank = 1; rank <= found.start[k + 1] - found.start[k]; ++rank) {
      similar.item.push_back(items[k]);
      similar.rank.push_back(rank);
    }
  }
  return similar;
}

}  // namespace fuserec
