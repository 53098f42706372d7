#include "factors/inference/side_fit.h"

#include <cmath>

#include "data/embedding.h"

namespace fuserec {
namespace {

// First guesses, as shares of the ratings' variance. Taste starts high: a factor that has shrunk away does
// not come back.
constexpr float kTasteVariance = 0.2f;
constexpr float kPreferenceVariance = 0.005f;
constexpr float kPrunedVariance = 1e-6f;
// In standard deviations of a factor: the sizes of the two parts of its start.
constexpr float kStartFromEmbedding = 0.5f, kStartFromNoise = 0.1f;
constexpr Offset kMostSharedSums = 1 << 22;  // Floats that go to the other shards at once.

float factor_variance(Index rank) { return std::sqrt(kTasteVariance / std::max(rank, 1)); }

std::vector<float> first_variances(const SideInputs& inputs, FitShape shape, Index size) {
  std::vector<float> variance(size, kPreferenceVariance);
  variance[0] = inputs.offset_variance;
  std::fill_n(variance.begin() + 1, shape.rank,
              shape.with_factors ? factor_variance(shape.rank) : kPrunedVariance);
  return variance;
}

// The sums of accumulate_row() travel as the lower triangle of the matrix, its last column and two numbers.
Index packed_size(Index size) { return size * (size + 3) / 2 + 2; }

void pack_sums(const RowScratch& scratch, Index size, float* out) {
  for (Index s = 0; s < size; ++s) {
    out = std::copy_n(scratch.matrix.row(s), s + 1, out);
    *out++ = scratch.matrix(s, scratch.matrix.width() - 1);
  }
  out[0] = scratch.precision;
  out[1] = float(scratch.n_edges);
}

void unpack_sums(const float* packed, Index size, RowScratch& scratch) {
  std::fill(scratch.matrix.row(0), scratch.matrix.row(size), 0.0f);
  for (Index s = 0; s < size; ++s) {
    for (Index t = 0; t <= s; ++t) scratch.matrix(s, t) = scratch.matrix(t, s) = *packed++;
    scratch.matrix(s, scratch.matrix.width() - 1) = *packed++;
  }
  scratch.precision = packed[0];
  scratch.n_edges = Index(packed[1]);
}

}  // namespace

SideFit::SideFit(const SideInputs& inputs, FitShape shape, Index other_interactions, FactorSide& side,
                 const Shards& shards, Execution& execution)
    : inputs_(inputs),
      adjacency_(inputs.adjacency),
      shape_(shape),
      size_(1 + shape.rank + other_interactions),
      side_(side),
      shards_(shards),
      execution_(execution),
      n_edges_(shards.total(double(adjacency_.n_edges()))),
      noise_gradient_(inputs.data.size),
      prior_(inputs.data, side, inputs.embedding, first_variances(inputs, shape, size_), inputs.row_shards,
             execution),
      scratch_(execution) {
  side_.mean = side_.variance = Grid<float>(inputs.data.size, size_);
  for (Panel* panel : {&mean_, &variance_, &design_}) {
    *panel = Panel(inputs.data.size, shape.width);
    execution_.poll();
  }
  refresh_design();
}

// People rate what they expect to like, so the directions of who rated what are a good guess at those of
// taste. The first of them only says who is active. A factor that has no such direction starts at random.
void SideFit::start_cold(const std::vector<float>& offsets, std::uint64_t seed) {
  const Grid<float>& embedding = inputs_.embedding;
  const auto direction = [&](Index row, Index t) {
    return embedding(row, t) / std::sqrt(float(side_.degree[row]));
  };
  const Index n_guided = std::min(1 + shape_.rank, embedding.cols);
  std::vector<double> sums(2 * (1 + shape_.rank));
  for (const Index row : inputs_.data.rated) {
    sums[0] += 1;
    for (Index t = 1; t < n_guided; ++t) {
      sums[2 * t] += direction(row, t);
      sums[2 * t + 1] += square(direction(row, t));
    }
  }
  inputs_.row_shards.add(sums.data(), count(sums));
  std::vector<float> centre(1 + shape_.rank), gain(centre);
  for (Index t = 1; t < n_guided; ++t) {
    centre[t] = float(sums[2 * t] / sums[0]);
    const double variance = sums[2 * t + 1] / sums[0] - square(centre[t]);
    gain[t] = variance > 1e-4 * square(centre[t]) && variance > 0 ? float(1 / std::sqrt(variance)) : 0;
  }
  const float sd = std::sqrt(factor_variance(shape_.rank));
  adjacency_.for_each_row(execution_, [&](Index row, int) {
    mean_(row, 0) = offsets[row];
    for (Index t = 1; shape_.with_factors && t <= shape_.rank; ++t) {
      const float noise = std::sqrt(3.0f) * scatter(seed, inputs_.row_shards.first_user + row, t);
      const float guess =
          gain[t] > 0 ? std::clamp((direction(row, t) - centre[t]) * gain[t], -3.0f, 3.0f) : 0;
      mean_(row, t) = sd * (gain[t] > 0 ? kStartFromEmbedding * guess + kStartFromNoise * noise : noise);
    }
  });
  refresh_design();
}

void SideFit::start_warm(const FactorSide& warm) {
  mean_.assign(warm.mean);
  prior_.resume(warm);
  refresh_design();
}

void SideFit::refresh_design() {
  const Side& data = inputs_.data;
  execution_.for_each(count(data.rated), 1024, [&](Index k, int) {
    const Index row = data.rated[k];
    write_design(side_, shape_.rank, mean_.row(row), features_of(data.features, side_, row),
                 design_.row(row));
  });
}

RowLayout SideFit::layout(const SideFit& other, Messages messages, float noise_gain) {
  Panel total = transposed_product(other.variance_, 1 + shape_.rank, kLine, execution_,
                                   [&](Index begin, Index end, float* out) {
                                     for (Index row = begin; row < end; ++row, out += kLine)
                                       *out = float(other.adjacency_.degree(row) / n_edges_);
                                   });
  total.add_over(shards_);
  other_variance_ = total.to_grid(1).values;
  return {shape_.rank, size_, &other.design_, &other.variance_, messages, other_variance_.data(), noise_gain};
}

Row SideFit::problem(Index row) {
  const Index* start = adjacency_.start + row;
  return {adjacency_.degree(row), adjacency_.edge + start[0],     adjacency_.others(row),
          prior_.mean.row(row),   prior_.variance.row(row),       mean_.row(row),
          variance_.row(row),     adjacency_.n_edges() - start[1]};
}

void SideFit::finish_row(const RowLayout& layout, Index row, RowScratch& scratch) {
  solve_row(layout, problem(row), scratch);
  noise_gradient_[row] = leave_out_edges(layout, problem(row), scratch);
  std::copy_n(mean_.row(row) + 1, shape_.rank, design_.row(row) + 1);
}

void SideFit::update_chunk(const RowLayout& layout, Index chunk, int thread) {
  for (Index row = adjacency_.chunks[chunk]; row < adjacency_.chunks[chunk + 1]; ++row) {
    if (adjacency_.degree(row) == 0) continue;
    accumulate_row(layout, problem(row), scratch_[thread]);
    finish_row(layout, row, scratch_[thread]);
  }
}

void SideFit::update_rows(const RowLayout& layout) {
  if (shards_.size == 1) {
    execution_.for_each(adjacency_.n_chunks(), 1,
                        [&](Index chunk, int thread) { update_chunk(layout, chunk, thread); });
    return;
  }
  const std::vector<Index>& rows = inputs_.data.rated;
  const Index step = Index(1 + kMostSharedSums / packed_size(size_));
  for (Index begin = 0; begin < count(rows); begin += step)
    update_shared_rows(layout, &rows[begin], std::min(step, count(rows) - begin));
}

// The steps are those of update_chunk(), with the shards' sums added up after the first.
void SideFit::update_shared_rows(const RowLayout& layout, const Index* rows, Index n) {
  Grid<float> sums(n, packed_size(size_));
  execution_.for_each(n, 16, [&](Index k, int thread) {
    accumulate_row(layout, problem(rows[k]), scratch_[thread]);
    pack_sums(scratch_[thread], size_, sums.row(k));
  });
  shards_.add(sums.row(0), count(sums.values));
  execution_.for_each(n, 16, [&](Index k, int thread) {
    read_row(layout, problem(rows[k]), scratch_[thread]);
    unpack_sums(sums.row(k), size_, scratch_[thread]);
    finish_row(layout, rows[k], scratch_[thread]);
  });
}

void SideFit::learn_prior(const SideFit& other, bool with_variances) {
  std::vector<NoiseGradient> as_noise;
  if (with_variances) {
    Panel totals = transposed_product(other.variance_, 1 + shape_.rank, kLine, execution_,
                                      [&](Index begin, Index end, float* out) {
                                        for (Index row = begin; row < end; ++row, out += kLine) {
                                          out[0] = other.noise_gradient_[row].slope_square;
                                          out[1] = other.noise_gradient_[row].curvature;
                                        }
                                      });
    totals.add_over(shards_);
    as_noise.resize(size_);
    for (Index t = 1; t <= shape_.rank; ++t) as_noise[t] = {totals(t, 0), totals(t, 1)};
  }
  prior_.learn(mean_, variance_, as_noise);
}

void SideFit::store() {
  execution_.for_each(inputs_.data.size, 1024, [&](Index row, int) {
    std::copy_n(mean_.row(row), size_, side_.mean.row(row));
    std::copy_n(variance_.row(row), size_, side_.variance.row(row));
  });
  prior_.store(side_);
}

}  // namespace fuserec
