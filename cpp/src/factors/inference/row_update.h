// One step of expectation propagation: the Gaussian posterior of one user's (or item's) vector w.
//
// Each of the row's edges (rated pairs) is a linear observation
//
//   target - shift = x'w + error,     var(error) = noise + variance,
//   x = [1, factors, interaction features]
//
// where shift, variance and the factors describe the row at the edge's other end *as it would be without this
// edge*. That is the only difference from alternating least squares, and what keeps a rating from explaining
// itself. With x and y = target - shift divided by the error's standard deviation,
//
//   C = inverse(inverse(prior variance) + sum x x'),     w = C (prior mean / prior variance + sum x y).
//
// Leaving one edge out is a rank-one change: with h = x'C x and e = (y - x'w) / (1 - h), the mean moves by
// -C x e, and x'w gets the variance h / (1 - h). These replace the edge's message, for the other end to read.
#pragma once

#include <vector>

#include "factors/inference/edges.h"

namespace fuserec {

// What the rows of one side share.
struct RowLayout {
  Index rank;
  Index size;                   // Of a vector. Less than the width of the panels, whose last column holds y.
  const Panel* design;          // Per row of the other side: x at its posterior mean,
  const Panel* other_variance;  // and its posterior variances.
  Messages messages;
  // Per entry, the mean posterior variance of the other side, for the ridge of damping.h. Null for none.
  const float* design_variance = nullptr;
  float noise_gain = 1;  // Multiplies the noise of every edge.
};

struct Row {
  Index n_edges;
  const Index* edge;
  const Index* other;
  const float* prior_mean;
  const float* prior_variance;
  float* mean;
  float* variance;        // The diagonal of C.
  Index n_following = 0;  // How many entries of later rows follow in `edge` and `other`, to be fetched ahead.
};

// What passes from one step of a row's update to the next.
struct RowScratch {
  // After accumulate_row(), these three are sums over the edges, and those of several parts of a row add up.
  // solve_row() turns the matrix from [x x', x y] into [-C, w].
  Panel matrix;
  float precision = 0;  // 1 / var(error)
  Index n_edges = 0;

  Panel design;           // Per edge that was last read: [x, y],
  std::vector<float> sd;  // and the standard deviation of its error.
  Panel gain, masks, sweep;
};

// Over a row's edges, the sums of the squared slope and of the curvature of the leave-one-out log-likelihood.
// Half of their difference is its derivative by a variance added to every edge.
struct NoiseGradient {
  float slope_square = 0;
  float curvature = 0;
};

// Reads the messages on the row's edges, and sums them. The second only reads them.
FUSEREC_KERNEL(void, accumulate_row, (const RowLayout& layout, const Row& row, RowScratch& scratch));
FUSEREC_KERNEL(void, read_row, (const RowLayout& layout, const Row& row, RowScratch& scratch));
// Adds the prior, and writes the row's mean and variance. It does not look at the edges.
FUSEREC_KERNEL(void, solve_row, (const RowLayout& layout, const Row& row, RowScratch& scratch));
// Leaves out each of the edges that were last read, and writes its message and its cavity.
FUSEREC_KERNEL(NoiseGradient, leave_out_edges,
               (const RowLayout& layout, const Row& row, RowScratch& scratch));

inline NoiseGradient update_row(const RowLayout& layout, const Row& row, RowScratch& scratch) {
  accumulate_row(layout, row, scratch);
  solve_row(layout, row, scratch);
  return leave_out_edges(layout, row, scratch);
}

}  // namespace fuserec
