#include "factors/prior/history_prior.h"

namespace fuserec {

void history_prior(const FactorSide& side, const double* features, SparseRow sparse_features, Index degree,
                   const float* embedding, float* mean, float* variance) {
  std::vector<float> covariates(side.weights.rows), fitted(side.weights.cols);
  write_covariates(side, features, degree, embedding, covariates.data());
  regress(side.weights, covariates.data(), fitted.data());
  add_sparse(side.sparse_weights, sparse_features, fitted.data());
  // The regression knows nothing of histories shorter than any that it saw.
  const float trust = std::min(1.0f, float(degree) / side.least_degree);
  for (Index t = 0; t < count(fitted); ++t) {
    mean[t] = trust * fitted[t] + (1 - trust) * mean[t];
    variance[t] = trust * side.prior_variance[t] + (1 - trust) * variance[t];
  }
}

}  // namespace fuserec
