// Keeps a few nearly singular matrices from shortening everybody's step.
//
// Shared entries that suit most users can bring one with many ratings close to singular. If Sigma_i then has
// a leading eigenpair (lambda, v), a move d changes -1/2 logdet by about
//
//   -1/2 log(1 + lambda s),      s = v' d v,
//
// whose curvature lambda^2 / 2 no diagonal metric can see. So the step takes that term implicitly: the
// gradient gains mu v v', where mu = 1/2 (lambda - lambda / (1 + lambda s)) is how far the term's slope will
// have risen at the end of the step. A trial step gives s, and how s responds to mu, and a small system then
// gives mu.
#pragma once

#include <vector>

#include "fused/precision/block_matrices.h"

namespace fuserec {

class StiffBlocks {
 public:
  // Picks the stiffest blocks. `leading` is sqrt(lambda) v per rating, and 0 in blocks that are not stiff.
  void choose(const BlockMatrices& omega, const Buffer<double>& leading);

  bool empty() const { return blocks_.empty(); }

  // What the gradient of the entry between two ratings gains, before halving on the diagonal.
  double slope(Index a, Index b) const { return push_[a] * direction_[b]; }
  // The part of its curvature that is taken implicitly, before halving twice on the diagonal.
  double curvature(Index a, Index b) const { return 2 * square(direction_[a] * direction_[b]); }

  // How a slot's value has moved in a trial step, and would move per unit of pull. Slots with the same
  // `group` move as one; those with -1 move alone.
  struct Response {
    double move;
    double give;
    Index group;
  };

  // Reads a trial step, and says whether it is close to what mu assumed. If not, updates mu for another
  // trial.
  template <class ResponseOf>
  bool settle(const BlockMatrices& omega, Index n_groups, ResponseOf response_of) {
    for (Stiff& stiff : blocks_) {
      stiff.slots.clear();
      const auto add = [&](Index slot, double share) { stiff.slots.push_back({share, response_of(slot)}); };
      const std::vector<double>& w = direction_;
      for (Index r = omega.data->block_start[stiff.block]; r < omega.data->block_start[stiff.block + 1];
           ++r) {
        add(r, w[r] * w[r]);
      }
      for (Index k = omega.link_start[stiff.block]; k < omega.link_start[stiff.block + 1]; ++k) {
        add(omega.slot_of(k), 2 * w[omega.links[k].a] * w[omega.links[k].b]);
      }
    }
    return solve(*omega.data, n_groups);
  }

  // The sum of mu s: the part of the last trial's curvature that is accounted for here.
  double bend() const { return bend_; }

 private:
  // In units of lambda: growth = lambda s, and rise = mu / lambda.
  struct Stiff {
    Index block;
    double rise = 0, growth = 0;
    std::vector<std::pair<double, Response>> slots;  // With the growth per unit of their move.
  };

  bool solve(const Dataset& data, Index n_groups);
  Matrix coupling(Index n_groups) const;
  void set_push(const Dataset& data, const Stiff& stiff);

  std::vector<Stiff> blocks_;
  std::vector<double> direction_;  // Per rating: `leading` in the chosen blocks, else 0.
  std::vector<double> push_;       // Per rating: 2 rise leading.
  int n_trials_ = 0;
  double bend_ = 0;
};

}  // namespace fuserec
