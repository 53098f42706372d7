// What the library relies on in a model, beyond the finite numbers and whole matrices that an Archive sees
// to. A right checksum says nothing of this: anyone can compute one. Faults throw std::invalid_argument.
#pragma once

#include <algorithm>
#include <vector>

#include "model/state.h"
#include "support/require.h"

namespace fuserec::io {

// This one does not need Dataset::index() to have run, and makes it safe to run.
void check_dataset(const Dataset& data);
// This one does need it, and makes the index() of each stage safe to run.
void check_state(const ModelState& model);
void check_factors(const FactorModel& model, const Dataset& data);
void check_choices(const ChoiceModel& model, const Dataset& data);

template <class T>
void require_size(const std::vector<T>& values, Offset size, const char* name) {
  require(Offset(values.size()) == size, "there are ", values.size(), " ", name, " instead of ", size);
}

template <class T>
void require_shape(const Grid<T>& grid, Offset rows, Offset cols, const char* name) {
  require(grid.rows == rows && grid.cols == cols, "the ", name, " are ", grid.rows, " x ", grid.cols,
          " instead of ", rows, " x ", cols);
}

template <class T, class Condition>
void require_all(const std::vector<T>& values, Condition condition, const char* name) {
  require(std::all_of(values.begin(), values.end(), condition), "one of the ", name, " is out of range");
}

template <class T>
void require_positive(const std::vector<T>& values, Offset size, const char* name) {
  require_size(values, size, name);
  require_all(values, [](T value) { return value > 0; }, name);
}

template <class T>
void require_not_negative(const std::vector<T>& values, Offset size, const char* name) {
  require_size(values, size, name);
  require_all(values, [](T value) { return value >= 0; }, name);
}

template <class T>
void require_rising(const std::vector<T>& values, const char* name) {
  const auto out_of_order = [](const T& a, const T& b) { return !(a < b); };
  require(std::adjacent_find(values.begin(), values.end(), out_of_order) == values.end(), "the ", name,
          " are out of order");
}

}  // namespace fuserec::io
