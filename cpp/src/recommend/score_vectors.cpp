#include "recommend/score_vectors.h"

namespace fuserec {

ScoreVectors::ScoreVectors(const ModelState& model)
    : model_(model), timed_(!model.data->ratings.time.empty()) {
  if (!model.fused) return;
  for (const Index term : {kUserTerm, kItemTerm}) {
    const Matrix& coefficients = model.fused->coefficients[term];
    const std::vector<Index>& rated = model.owners(term).rated;
    std::vector<bool> varies(coefficients.cols);
    for (const Index row : rated) {
      for (Index c = 0; c < coefficients.cols; ++c) {
        if (coefficients(row, c) != coefficients(rated[0], c)) varies[c] = true;
      }
    }
    for (Index c = 0; c < coefficients.cols; ++c) {
      if (varies[c]) varying_[term].push_back(c);
    }
  }
}

void ScoreVectors::user_linear(const Predictor& predictor, const UserView& user, double time,
                               float* out) const {
  const Index unknown = predictor.n_users();
  const auto append = [&](Index term, const double* own, const double* usual) {
    for (const Index c : varying_[term]) *out++ = float(own[c] - usual[c]);
  };
  *out++ = 1;
  if (const FusedMean* mean = predictor.fused_mean()) {
    append(kUserTerm, mean->coefficients(kUserTerm, user.user), mean->coefficients(kUserTerm, unknown));
    append(kItemTerm, mean->features(kItemTerm, user.user), mean->features(kItemTerm, unknown));
  }
  if (timed_) *out = user.time ? float(user_noise_sd(predictor, user.user) * user.time->at(time).mean) : 0;
}

void ScoreVectors::item_linear(const Predictor& predictor, Index item, const Index* context,
                               float* out) const {
  const FusedMean* mean = predictor.fused_mean();
  *out++ = mean ? float((*mean)(predictor.n_users(), item, context)) : 0;
  for (const Index c : varying_[kUserTerm]) *out++ = float(mean->features(kUserTerm, item)[c]);
  for (const Index c : varying_[kItemTerm]) *out++ = float(mean->coefficients(kItemTerm, item)[c]);
  if (!timed_) return;
  *out = float(item_noise_sd(predictor, item) *
               std::sqrt(model_.errors.noise_variance / model_.errors.links.diagonal(item)));
}

}  // namespace fuserec
