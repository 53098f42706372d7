#include "precision/block_inverse.h"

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

  double log_determinant = 0;
  for (const Place& place : places_) {
    if (place.position > 0) continue;
    double* component = dense_.data() + place.row_start;
    if (place.size > 1) {
      log_determinant += invert_positive_definite(component, place.size);
    } else {
      log_determinant += *component > 0 ? std::log(*component) : kNaN;
      *component = 1 / *component;
    }
  }
  return log_determinant;
}

}  // namespace fuserec
