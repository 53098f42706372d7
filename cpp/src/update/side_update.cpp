#include "update/side_update.h"

#include "factors/prior/history_prior.h"

namespace fuserec {
namespace {

const std::vector<Index>& owners(const Dataset& data, Role role) {
  return role == Role::user ? data.ratings.user : data.ratings.item;
}

const Side& side_of(const Dataset& data, Role role) { return role == Role::user ? data.users : data.items; }

// The slope of the response function where the other ratings put this one.
float left_out_slope(const FactorModel& model, const Dataset& data, Index rating) {
  const double mean = without_outlier(model.scale, data.ratings.value[rating]) - model.residual[rating];
  return slope_at(model.scale, encode(model.scale, mean));
}

// An update learns no variances, so a small one would hold an offset back against any evidence. This stands
// in for a heavy tail: an offset that the ratings move by over three standard errors may move nearly that
// far.
float least_offset_variance(const RowScratch& row, const float* prior_mean, Index size) {
  constexpr Index kFewest = 10;  // Fewer new ratings may as well be the doing of the other side.
  if (row.n_edges < kFewest) return 0;
  const Panel& sums = row.matrix;
  const float curvature = sums(0, 0), slope = sums(0, sums.width() - 1) - dot(sums.row(0), prior_mean, size);
  return curvature > 0 ? (square(slope / curvature) - 9 / curvature) / 4 : 0;
}

}  // namespace

std::vector<float> held_noises(const FactorModel& start, const Dataset& earlier, const Merged& merged,
                               Execution& execution) {
  const Ratings& ratings = merged.data->ratings;
  std::vector<float> noise(merged.origin.size());
  execution.for_each(count(noise), 4096, [&](Index r, int) {
    if (merged.origin[r] < 0) return;
    noise[r] = start.noise * start.users.noise_scale[ratings.user[r]] *
               start.items.noise_scale[ratings.item[r]] / left_out_slope(start, earlier, merged.origin[r]);
  });
  return noise;
}

SideUpdate::SideUpdate(const UpdateInputs& inputs, Role role, const std::vector<Index>& new_ratings,
                       FactorSide& side)
    : inputs_(inputs),
      role_(role),
      data_(side_of(*inputs.merged.data, role)),
      owner_(owners(*inputs.merged.data, role)),
      start_(role == Role::user ? inputs.start.users : inputs.start.items),
      side_(side),
      rank_(inputs.start.rank),
      size_(side.mean.cols),
      new_edges_(data_.size, count(new_ratings), [&](Index e) { return owner_[new_ratings[e]]; }),
      place_(data_.size, -1),
      typical_variance_(data_.size),
      mean_(data_.size, 1 + std::max(inputs.start.users.mean.cols, inputs.start.items.mean.cols)),
      variance_(mean_),
      design_(mean_) {
  const auto& changed = role == Role::user ? inputs.merged.user_changed : inputs.merged.item_changed;
  for (Index row = 0; row < data_.size; ++row) {
    if (new_edges_.size(row) == 0 && !(changed[row] && side.degree[row] > 0)) continue;
    place_[row] = count(touched_);
    touched_.push_back(row);
  }
  prior_mean_ = prior_variance_ = Grid<float>(count(touched_), size_);
  inputs.execution.for_each(count(touched_), 64, [&](Index k, int) { set_prior(k); });
  variance_.assign(side.variance);
  inputs.execution.for_each(data_.size, 1024, [&](Index row, int) {
    write_design(side, rank_, side.mean.row(row), features_of(data_.features, side, row), design_.row(row));
    typical_variance_[row] = dot(side.variance.row(row), side.design_square.data(), size_);
  });
}

// The mean is the earlier posterior mean, plus as much as the prior mean has moved.
void SideUpdate::set_prior(Index k) {
  const Index row = touched_[k];
  const auto prior = [&](const FactorSide& side, const FeatureRows& features, float* mean, float* variance) {
    const std::vector<float>& cold_variance = cold_prior(side, features, row, mean);
    std::copy(cold_variance.begin(), cold_variance.end(), variance);
    history_prior(side, features_of(features, side, row), row_of(features.sparse, row), side.degree[row],
                  side.embedding.row(row), mean, variance);
  };
  float* mean = prior_mean_.row(k);
  prior(side_, data_.features, mean, prior_variance_.row(k));
  if (start_.degree[row] == 0) return;
  std::vector<float> before(size_), unused(size_);
  prior(start_, side_of(inputs_.earlier, role_).features, before.data(), unused.data());
  for (Index t = 0; t < size_; ++t) mean[t] += start_.mean(row, t) - before[t];
}

// A rating pulls on its latent value with the slope of its leave-one-out log-likelihood.
void SideUpdate::take_back(const SideUpdate& other) {
  const FactorModel& model = inputs_.start;
  const Dataset& earlier = inputs_.earlier;
  for (const Index r : inputs_.merged.replaced) {
    const Index k = place_[owners(earlier, role_)[r]];
    const float* x = other.design_.row(owners(earlier, other.role_)[r]);
    const float pull = float(model.scale.unit) * left_out_slope(model, earlier, r) *
                       model.scale.variance_gain * model.residual[r] / square(model.sd[r]);
    for (Index t = 0; t < size_; ++t) prior_mean_(k, t) -= prior_variance_(k, t) * pull * x[t];
  }
}

void SideUpdate::start_message(Index rating, const SideUpdate& other, Edge& edge, Cavity& cavity) const {
  const Index row = owner_[rating], partner = other.owner_[rating], factors_end = 1 + rank_;
  const float *mean = side_.mean.row(row), *x = other.design_.row(partner), *own = design_.row(row);
  edge.shift = mean[0] + dot(mean + factors_end, x + factors_end, size_ - factors_end);
  float variance = 0;
  for (Index t = 0; t < size_; ++t) variance += variance_(row, t) * square(x[t]);
  edge.variance = variance;
  const float product = dot(variance_.row(row) + 1, other.variance_.row(partner) + 1, rank_);
  cavity = {edge.shift + dot(other.side_.mean.row(partner), own, other.size_), edge.variance + product,
            product};
  for (Index t = 0; t < other.size_; ++t) cavity.variance += other.variance_(partner, t) * square(own[t]);
}

// Leaves [sum x x', sum x x' w] in scratch.held, over the row's earlier ratings that still count.
void SideUpdate::accumulate_held(Index row, const SideUpdate& other, Scratch& scratch) const {
  scratch.others.clear();
  scratch.edges.clear();
  for (const Index* r = data_.ratings.begin(row); r != data_.ratings.end(row); ++r) {
    if (inputs_.held_noise[*r] == 0) continue;
    const Index partner = other.owner_[*r];
    scratch.others.push_back(partner);
    scratch.edges.push_back({0, inputs_.held_noise[*r], 0, other.typical_variance_[partner]});
  }
  const Index n = count(scratch.others), width = design_.width();
  while (count(scratch.positions) < n) scratch.positions.push_back(count(scratch.positions));
  accumulate_row(RowLayout{rank_, size_, &other.design_, nullptr, {scratch.edges.data(), nullptr}},
                 Row{n, scratch.positions.data(), scratch.others.data(), nullptr, nullptr, nullptr, nullptr},
                 scratch.row);
  scratch.held.assign(scratch.row.matrix.row(0), scratch.row.matrix.row(size_));
  for (Index t = 0; t < size_; ++t)
    scratch.held[t * width + width - 1] = dot(&scratch.held[t * width], start_.mean.row(row), size_);
}

void SideUpdate::update_rows(const SideUpdate& other, NewEdges& batch) {
  const RowLayout layout{rank_, size_, &other.design_, &other.variance_,
                         batch.edges.messages(batch.cavities.data())};
  PerThread<Scratch> scratches(inputs_.execution);
  inputs_.execution.for_each(count(touched_), 16, [&](Index k, int thread) {
    const Index row = touched_[k];
    Scratch& scratch = scratches[thread];
    accumulate_held(row, other, scratch);
    scratch.others.clear();
    for (const Index* e = new_edges_.begin(row); e != new_edges_.end(row); ++e)
      scratch.others.push_back(other.owner_[batch.rating[*e]]);
    const Row problem{new_edges_.size(row), new_edges_.begin(row),  scratch.others.data(),
                      prior_mean_.row(k),   prior_variance_.row(k), mean_.row(row),
                      variance_.row(row)};
    accumulate_row(layout, problem, scratch.row);
    float* matrix = scratch.row.matrix.row(0);
    std::transform(scratch.held.begin(), scratch.held.end(), matrix, matrix, std::plus<>());
    prior_variance_(k, 0) =
        std::max(prior_variance_(k, 0), least_offset_variance(scratch.row, prior_mean_.row(k), size_));
    solve_row(layout, problem, scratch.row);
    leave_out_edges(layout, problem, scratch.row);
    std::copy_n(mean_.row(row), size_, side_.mean.row(row));
    std::copy_n(mean_.row(row) + 1, rank_, design_.row(row) + 1);
    for (Index t = 0; t < size_; ++t)
      side_.variance(row, t) = variance_(row, t) *= inputs_.start.variance_share;
  });
}

// The prior and each earlier rating stand by the present scale.
void SideUpdate::learn_noise_scales(const std::vector<NoiseEvidence>& evidence) {
  for (const Index row : touched_) {
    const float weight = kNoiseScaleStrength + float(start_.degree[row]);
    NoiseEvidence all{weight, weight};
    for (const Index* e = new_edges_.begin(row); e != new_edges_.end(row); ++e) all += evidence[*e];
    side_.noise_scale[row] =
        std::max(side_.noise_scale[row] * all.squared_error / all.noise_share, kLeastNoiseScale);
  }
}

}  // namespace fuserec
