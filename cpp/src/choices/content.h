// What items are about: a vector of words with unit length for each, and its nearest neighbours by cosine.
#pragma once

#include <vector>

#include "data/dataset.h"
#include "linalg/sparse.h"

namespace fuserec {

struct ItemContent {
  SparseMatrix words;       // Items x words.
  SparseMatrix neighbours;  // Row j: the items most like j, among those that somebody chose.
};

struct Content : ItemContent {
  SparseMatrix postings;  // Row w: some items that have the word, mostly popular ones.
  SparseMatrix unchosen;  // Row l: the items that nobody chose and that have l as a neighbour.
  // Empty if the caller gave words. Otherwise the words are the bins of the dense features, with these
  // weights.
  std::vector<float> bin_weights;

  bool empty() const { return words.value.empty(); }
};

inline constexpr Index kBinsPerFeature = 13;

Content fit_content(const Dataset& data, const std::vector<Index>& item_counts, Execution& execution);

// The content of a call's new items, from whichever of the two the model was fitted on.
ItemContent describe_new_items(const Content& content, const Dataset& data, const SparseMatrix& words,
                               const FeatureRows& features, Execution& execution);

// The product of two rows whose columns rise.
float sparse_dot(SparseRow a, SparseRow b);

}  // namespace fuserec
