// What is known of the errors that the mean of the ratings leaves. A user's errors e are normal with the
// precision matrix Omega / noise_variance. After a factor stage, each error is a leave-one-out residual
// divided by its standard deviation.
#pragma once

#include <vector>

#include "links/item_links.h"
#include "links/matrices.h"
#include "support/execution.h"

namespace fuserec {

struct ErrorModel {
  PrecisionMatrices precision;
  std::vector<double> residual;  // e, per rating.
  double noise_variance = 1;     // It is 1 unless Omega is the identity of the fused model.
  double new_item_precision = 1;

  // True if a test chose the entries off the diagonal (links/fit_links.h), and false if a penalty did.
  bool tested = false;
  Offset max_pairs = -1;  // The budget of that test. A negative one stands for the default.

  ItemLinks links;  // Derived by index().
  void index() { links = ItemLinks(precision, new_item_precision); }
};

// Per rating, its error given the user's other errors, with unit variance: (Omega e)_a / sqrt(omega_aa).
std::vector<float> innovations(const Dataset& data, const ErrorModel& errors, Execution& execution);

}  // namespace fuserec
