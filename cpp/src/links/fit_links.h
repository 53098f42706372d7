// The links that predictions use after a factor stage.
//
// A pair of items gets one if its partial correlation is real (links/link_tests.h) and differs just as
// clearly from what the factors already imply. The weights w of these links maximise Besag's
// pseudo-likelihood: they minimise, over all ratings a,
//
//   (e_a - sum_b w_ab e_b)^2,      b among the user's other ratings,
//
// under a normal prior, and with rho_ab added to each product e_a e_b (links/residual_covariance.h). Fitting
// them together keeps a family of similar items from counting the same evidence many times.
#pragma once

#include "links/error_model.h"
#include "links/link_tests.h"

namespace fuserec {

// What an update keeps of an earlier model's links. By default it is nothing.
struct KeptLinks {
  std::vector<std::uint8_t> retested;             // Empty, or per item: whether its pairs are tested again.
  std::vector<PrecisionMatrices::Entry> entries;  // Between the other items.
};

// Gives `errors`, whose precision matrices must be diagonal, their entries off the diagonal. Returns how many
// items took part in the tests.
Index fit_links(const FactorModel& factors, const Dataset& data, const KeptLinks& kept, ErrorModel& errors,
                Execution& execution);

}  // namespace fuserec
