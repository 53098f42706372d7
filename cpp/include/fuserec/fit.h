#pragma once

#include "fuserec/data.h"
#include "fuserec/model.h"
#include "fuserec/options.h"

namespace fuserec {

// Fits the factor stage, the links between items and, given times, the time stage. The fused model is fitted
// if n_factors is 0, or if the options give a finite penalty weight, Penalty::tlp or Solver::admm.
//
// `warm_start` must have the same users, items and features. If it was the last fit on this very
// PreparedData, with the same factor options, its factor stage is shared and only the fused model moves,
// which makes paths of penalties cheap. Otherwise every stage continues from it.
FUSEREC_API Model fit(const PreparedData& data, const Options& options = {},
                      const Model* warm_start = nullptr);

}  // namespace fuserec
