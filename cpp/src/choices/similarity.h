// How alike two items are, whatever their popularity.
#pragma once

#include "choices/user_signals.h"

namespace fuserec {

// Between 0 and 1: the mean of the cosines of their tastes and, if the model has content, of their words. An
// item's taste counts for less the fewer chose it, and its neighbours by content make up the rest.
class Likeness {
 public:
  Likeness(const ItemView& view, const std::vector<Index>& items);
  float operator()(Index a, Index b) const;  // By position in `items`.

 private:
  Panel tastes_;
  std::vector<SparseRow> words_;
  bool has_content_;
};

// The n items most like this one, by falling score. The score is their Likeness, of which up to a third gives
// way to the partial correlation of the items' choices, as a share of this item's largest.
SparseEntries most_similar(const ItemView& view, Index item, Index n);

}  // namespace fuserec
