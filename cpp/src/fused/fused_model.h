// The mean of the thesis's model. Its precision matrices are in the ErrorModel.
#pragma once

#include <vector>

#include "fused/mean/design.h"
#include "fused/unrated.h"

namespace fuserec {

// Even terms have a row of coefficients per user, and odd ones a row per item.
inline const Side& owners_of(const Dataset& data, Index term) {
  return term % 2 == 0 ? data.users : data.items;
}

struct FusedModel {
  Coefficients coefficients;

  std::vector<Population> populations;  // Derived by index(), for the terms before kFirstLevelTerm.
  void index(const Dataset& data) {
    populations.clear();
    for (Index term = 0; term < std::min(count(coefficients), kFirstLevelTerm); ++term) {
      populations.emplace_back(owners_of(data, term), coefficients[term]);
    }
  }
};

}  // namespace fuserec
