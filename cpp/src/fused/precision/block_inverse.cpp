#include "fused/precision/block_inverse.h"

#include <cmath>
#include <utility>

#include "linalg/dense.h"

namespace fuserec {

Index BlockInverse::find_root(Index k) {
  while (places_[k].root != k) k = places_[k].root = places_[places_[k].root].root;
  return k;
}

double BlockInverse::compute(const BlockMatrices& omega, const double* value, Index block) {
  first_ = omega.data->block_start[block];
  const Index n = omega.data->block_start[block + 1] - first_;
  const Index first_link = omega.link_start[block], end_link = omega.link_start[block + 1];
  const double* link_value = value + omega.slot_of(0);

  places_.resize(n);
  for (Index k = 0; k < n; ++k) places_[k] = {k, 0, 0, 0};
  for (Index k = first_link; k < end_link; ++k) {
    if (link_value[k] == 0) continue;
    const Index a = find_root(omega.links[k].a - first_), b = find_root(omega.links[k].b - first_);
    places_[std::max(a, b)].root = std::min(a, b);
  }
  for (Place& place : places_) {
    place.root = places_[place.root].root;  // Parents come first, so theirs is final.
    place.position = places_[place.root].size++;
  }
  Offset total = 0;
  for (Place& place : places_) {
    const Place& root = places_[place.root];
    place.row_start = place.position == 0 ? std::exchange(total, total + square(Offset(root.size)))
                                          : root.row_start + Offset(place.position) * root.size;
  }

  dense_.assign(total, 0.0);
  for (Index k = 0; k < n; ++k) dense_[places_[k].row_start + places_[k].position] = value[first_ + k];
  for (Index k = first_link; k < end_link; ++k) {
    if (link_value[k] == 0) continue;
    const Place &a = places_[omega.links[k].a - first_], &b = places_[omega.links[k].b - first_];
    dense_[a.row_start + b.position] = dense_[b.row_start + a.position] = link_value[k];
  }

  double log_determinant = 0, product = 1;  // A logarithm per rating would cost more than all the rest.
  for (const Place& place : places_) {
    if (place.position > 0) continue;
    double* component = dense_.data() + place.row_start;
    if (place.size > 1) {
      log_determinant += invert_positive_definite(component, place.size);
      continue;
    }
    product *= *component > 0 ? *component : kNaN;
    if (product > 1e50 || product < 1e-50) log_determinant += std::log(std::exchange(product, 1.0));
    *component = 1 / *component;
  }
  return log_determinant + std::log(product);
}

int BlockInverse::remove_leading(const double* value, Leading* out) {
  int rank = 0;
  while (rank < kMostLeading && remove_direction(value, rank, out)) ++rank;
  return rank;
}

bool BlockInverse::remove_direction(const double* value, int rank, Leading* out) {
  constexpr double kStiff = 8;
  constexpr int kPowerSteps = 4;  // A stiff direction stands far out, so few are needed.
  // It inflates the variances of its ratings, so the most inflated one starts the power method.
  const auto inflation = [&](Index k) { return value[first_ + k] * (*this)(first_ + k, first_ + k); };
  Index seed = 0;
  for (Index k = 1; k < count(places_); ++k) seed = inflation(k) > inflation(seed) ? k : seed;
  const Place& root = places_[places_[seed].root];
  const Index n = root.size;
  if (1 + n * (inflation(seed) - 1) < kStiff) return false;

  double* inverse = dense_.data() + root.row_start;
  image_.assign(inverse + places_[seed].position * Offset(n),
                inverse + (places_[seed].position + 1) * Offset(n));
  direction_.resize(n);
  double lambda = std::sqrt(dot(image_.data(), image_.data(), n));
  for (int step = 0; step < kPowerSteps; ++step) {
    for (Index k = 0; k < n; ++k) direction_[k] = image_[k] / lambda;
    multiply(direction_.data(), inverse, 1, n, n, image_.data());
    lambda = std::sqrt(dot(image_.data(), image_.data(), n));
  }
  if (!(lambda * value[first_ + seed] >= kStiff)) return false;
  // For any v, w = Sigma v / sqrt(v' Sigma v) leaves Sigma - w w' positive semidefinite.
  const double scale = 1 / std::sqrt(dot(direction_.data(), image_.data(), n));
  for (double& w : image_) w *= scale;
  for (Index a = 0; a < n; ++a) {
    const double w = image_[a];
    for (Index b = 0; b < n; ++b) inverse[Offset(a) * n + b] -= w * image_[b];
  }
  if (rank == 0) std::fill_n(out, places_.size(), Leading{});
  for (Index k = 0; k < count(places_); ++k) {
    if (places_[k].root == places_[seed].root) out[k][rank] = image_[places_[k].position];
  }
  return true;
}

}  // namespace fuserec
