// NumPy arrays to and from the library's vectors and grids.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <optional>

#include "fuserec/fuserec.h"

namespace fuserec::bindings {

namespace py = pybind11;

template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;

template <class T>
std::vector<T> to_vector(const Array<T>& array) {
  return {array.data(), array.data() + array.size()};
}

template <class T>
Grid<T> to_grid(const Array<T>& array) {
  if (array.ndim() != 2) throw py::value_error("expected an array with two dimensions");
  Grid<T> grid;
  grid.rows = static_cast<Index>(array.shape(0));
  grid.cols = static_cast<Index>(array.shape(1));
  grid.values = to_vector(array);
  return grid;
}

// The array takes over the vector's memory.
template <class T>
Array<T> to_array(std::vector<T> values, std::vector<py::ssize_t> shape = {}) {
  if (shape.empty()) shape = {py::ssize_t(values.size())};
  auto* owned = new std::vector<T>(std::move(values));
  const py::capsule owner(owned, [](void* vector) { delete static_cast<std::vector<T>*>(vector); });
  return Array<T>(shape, owned->data(), owner);
}

template <class T>
Array<T> to_array(Grid<T> grid) {
  return to_array(std::move(grid.values), {grid.rows, grid.cols});
}

inline py::tuple to_columns(Ratings rows) {
  return py::make_tuple(to_array(std::move(rows.user)), to_array(std::move(rows.item)),
                        to_array(std::move(rows.value)), to_array(std::move(rows.time)),
                        to_array(std::move(rows.context)));
}

template <class Call>
auto without_gil(Call call) {
  const py::gil_scoped_release release;
  return call();
}

// Lets Ctrl-C through, and calls on_progress(stage, iteration) unless it is None. That must outlive the
// runtime.
inline Runtime interruptible(int threads, py::handle on_progress = Py_None) {
  return {threads, [on_progress](const Progress& progress) {
            const py::gil_scoped_acquire acquire;
            if (PyErr_CheckSignals() != 0) throw py::error_already_set();
            if (!on_progress.is_none()) on_progress(progress.stage, progress.iteration);
            return true;
          }};
}

}  // namespace fuserec::bindings
