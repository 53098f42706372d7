// The ratings' part in the fit: it turns each rating into the Gaussian on its edge, and learns the noise.
#pragma once

#include <array>
#include <functional>
#include <vector>

#include "factors/likelihood/effects.h"
#include "factors/likelihood/likelihood.h"
#include "factors/likelihood/rating_scale.h"

namespace fuserec {

// How the other ratings predict one.
struct LeftOut {
  Half z;  // The residual, in standard deviations.
  Half sd;
};

class Observations {
 public:
  Observations(const Dataset& data, const Graph& graph, const RatingScale& scale, Index rank,
               const FactorModel* warm, const Shards& shards, Execution& execution);

  Edges edges;
  float noise_gain = 1;  // How far the noise has grown since the edges were written.

  // Compares each rating with what the cavities predict, and linearises it there. predict(chunk, thread,
  // messages) must write the cavities of one of the users' chunks. Those are then used while they are in the
  // cache, and need not be stored.
  LeaveOneOutScore observe(const std::function<void(Index, int, const Messages&)>& predict);
  // After observe(): moves the variances of the noise and the effects if asked to, and sets the edges'
  // targets.
  void send(bool learn);

  // Gives the model the noise and the effects that the last observe() saw, and keeps its residuals.
  void keep(FactorModel& model);
  // Gives the model the residuals that were kept. Nothing may follow.
  void finish(FactorModel& model);

 private:
  struct Sums {
    LeaveOneOutScore score;
    double squared_error = 0, noise_share = 0;  // The evidence on the common noise.
    void operator+=(const Sums& other);
  };

  Sums observe_chunk(Index chunk, int thread, const Messages& messages);
  void observe_batch(Index begin, Index end, const Messages& messages, RatingBatch& batch, Sums& sums);
  void add_evidence(Index begin, const RatingBatch& batch, int thread, Sums& sums);
  void learn_noise();

  const Dataset& data_;
  const Graph& graph_;
  const RatingScale scale_;
  const Shards& shards_;
  Execution& execution_;
  Effects effects_;
  float site_step_ = 1;  // The first sites have nothing to be damped towards.
  float noise_;
  std::vector<float> user_scale_, item_scale_;
  LargeVector<Cavity> all_cavities_;  // Only effects need them.
  PerThread<std::vector<Cavity>> chunk_cavities_;
  Sums sums_;
  std::vector<NoiseEvidence> user_evidence_;
  // Each thread sums the items' evidence in fixed point, so that the total does not depend on who took what.
  PerThread<std::vector<std::array<std::int64_t, 2>>> item_evidence_;
  Buffer<LeftOut> left_out_[2];  // Per rating. One is kept while the sweeps go on in the other.
  int latest_ = 0, kept_ = 1;
};

inline constexpr float kFirstNoise = 0.4f;  // It is low, so that weak factors grow before they are judged.

}  // namespace fuserec
