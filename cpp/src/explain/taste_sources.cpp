#include "explain/taste_sources.h"

#include "linalg/dense.h"

namespace fuserec {

std::vector<Rated> ratings_of(const Dataset& data, const Extension& extension, Index user) {
  std::vector<Rated> rated;
  const auto append = [&](const Ratings& ratings, Index begin, Index end) {
    const auto n_newer = rated.size();
    for (Index r = begin; r < end; ++r) {
      const Rated next{ratings.item[r], ratings.context.row(r), ratings.value[r]};
      const auto replaces = [&](const Rated& newer) {
        return newer.item == next.item &&
               std::equal(next.context, next.context + ratings.context.cols, newer.context);
      };
      if (std::none_of(rated.begin(), rated.begin() + n_newer, replaces)) rated.push_back(next);
    }
  };
  if (const Index k = extension.find_history(user); k >= 0) {
    append(extension.history, extension.history_start[k], extension.history_start[k + 1]);
  }
  if (user < data.users.size)
    append(data.ratings, data.users.ratings.start[user], data.users.ratings.start[user + 1]);
  std::stable_sort(rated.begin(), rated.end(),
                   [](const Rated& a, const Rated& b) { return a.item < b.item; });
  return rated;
}

std::vector<double> taste_sources(const ModelState& model, const Predictor& predictor, Index user, Index item,
                                  const std::vector<Rated>& ratings) {
  const FactorModel& stage = *model.factors;
  const FactorRows users(stage.users, model.data->users, predictor.extension().users);
  const FactorRows items(stage.items, model.data->items, predictor.extension().items);
  const Index rank = stage.rank, n = count(ratings);

  // Scaled so that the prior and the noise have unit variance.
  const auto write_factors = [&](Index row, double gain, double* out) {
    const float* mean = items[row].mean;
    for (Index t = 1; t <= rank; ++t) {
      out[t - 1] =
          gain * (mean[t] - stage.items.unknown_mean[t]) * std::sqrt(stage.users.unknown_variance[t]);
    }
  };
  Matrix design(n, rank), hessian(rank, rank);
  std::vector<double> sources(n), target(rank), right_side(rank);
  for (Index l = 0; l < n; ++l) {
    const auto [rated, context, value] = ratings[l];
    const double gain = 1 / std::sqrt(stage.noise * users[user].noise_scale * items[rated].noise_scale);
    const FactorPredictor& factors = *predictor.factors();
    write_factors(rated, gain, design.row(l));
    sources[l] =
        gain * (value - factors.mean(user, rated, context) + factors.terms(user, rated, context).taste);
  }
  if (n == 0 || rank == 0) return std::vector<double>(n);
  multiply_transposed(design.row(0), design.row(0), rank, n, rank, hessian.row(0));
  for (Index t = 0; t < rank; ++t) hessian(t, t) += 1;
  if (std::isnan(invert_positive_definite(hessian.row(0), rank))) return std::vector<double>(n);
  write_factors(item, 1, target.data());
  for (Index t = 0; t < rank; ++t) right_side[t] = dot(hessian.row(t), target.data(), rank);
  for (Index l = 0; l < n; ++l) sources[l] *= dot(right_side.data(), design.row(l), rank);
  return sources;
}

}  // namespace fuserec
