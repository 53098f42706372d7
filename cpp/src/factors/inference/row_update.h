// One step of expectation propagation: the Gaussian posterior of one user's (or item's) vector w.
//
// Each of the row's edges (rated pairs) is a linear observation
//
//   target - shift = x'w + error,     var(error) = noise + variance,     x = [1, factors, interaction
//   features]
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

#include <cstdint>
#include <vector>

#include "linalg/panel.h"

namespace fuserec {

struct Edge {
  float target = 0;  // The Gaussian that stands in for the pair's ratings.
  float noise = 1;
  float shift = 0;     // The message of the end that was updated last: its offset and preferences,
  float variance = 0;  // and the variance that it adds.
};

// The rest of that message: C x e for the factors. It is small beside the mean, so the upper half of a float
// is precise enough, at half of the memory and traffic.
using Correction = std::uint16_t;

// What all other edges say of an edge's latent value.
struct Cavity {
  float mean = 0;
  float variance = 0;
  float product_variance = 0;  // The part that comes from both ends being uncertain at once.
};

struct Messages {
  Edge* edges;
  Correction* corrections;  // whole_lines(1 + rank) per edge.
  Cavity* cavities;         // Written, unless null.
};

// What the rows of one side share.
struct RowLayout {
  Index rank;
  Index size;                   // Of a vector. Less than the width of the panels, whose last column holds y.
  const Panel* design;          // Per row of the other side: x at its posterior mean,
  const Panel* other_variance;  // and its posterior variances.
  Messages messages;
  // Per entry, the mean posterior variance of the other side, for the ridge of damping.h. Null for none.
  const float* design_variance = nullptr;
};

struct Row {
  Index n_edges;
  const Index* edge;
  const Index* other;
  const float* prior_mean;
  const float* prior_variance;
  float* mean;
  float* variance;  // The diagonal of C.
};

// What passes from one step of a row's update to the next.
struct RowScratch {
  // After accumulate_row(), these three are sums over the edges, and those of several parts of a row add up.
  // solve_row() turns the matrix from [x x', x y] into [-C, w].
  Panel matrix;
  float precision = 0;  // 1 / var(error)
  Index n_edges = 0;

  Panel design;           // Per edge of the last accumulate_row(): [x, y],
  std::vector<float> sd;  // and the standard deviation of its error.
  Panel gain, masks;
};

// Over a row's edges, the sums of the squared slope and of the curvature of the leave-one-out log-likelihood.
// Half of their difference is its derivative by a variance added to every edge.
struct NoiseGradient {
  float slope_square = 0;
  float curvature = 0;
};

// Reads the messages on the row's edges.
FUSEREC_KERNEL(void, accumulate_row, (const RowLayout& layout, const Row& row, RowScratch& scratch));
// Adds the prior, and writes the row's mean and variance. It does not look at the edges.
FUSEREC_KERNEL(void, solve_row, (const RowLayout& layout, const Row& row, RowScratch& scratch));
// Leaves out each of the edges that accumulate_row() last read, and writes its message and its cavity.
FUSEREC_KERNEL(NoiseGradient, leave_out_edges,
               (const RowLayout& layout, const Row& row, RowScratch& scratch));

inline NoiseGradient update_row(const RowLayout& layout, const Row& row, RowScratch& scratch) {
  accumulate_row(layout, row, scratch);
  solve_row(layout, row, scratch);
  return leave_out_edges(layout, row, scratch);
}

}  // namespace fuserec
