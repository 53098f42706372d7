// The prior of a user or an item without ratings.
//
// A new id is not like a known one with a single rating, which is mostly an obscure one. It is like the id of
// a rating drawn at random. So rows count here in proportion to their degree, and only features are used.
//
// Nor are an item's raters average users: they chose it. The mean vector would therefore predict too little.
// The cold shift is the vector that best makes up for that, by least squares over all edges.
#pragma once

#include "data/graph.h"
#include "factors/prior/covariates.h"
#include "linalg/panel.h"

namespace fuserec {

// The other side, as this one sees it.
struct Partners {
  const Adjacency& adjacency;
  const Panel& design;
};

// Learns the prior from the posteriors of the rows with ratings, and gives it to those without.
void fit_cold_prior(const Side& data, Partners partners, FactorSide& side, Execution& execution);

}  // namespace fuserec
