// Each function binds one part of the public API, in a file of the same name.
#pragma once

#include "arrays.h"

namespace fuserec::bindings {

void bind_data(py::module_& module);
void bind_options(py::module_& module);
py::class_<Model> bind_model(py::module_& module);
void bind_sharding(py::module_& module);
void bind_io(py::module_& module, py::class_<Model>& model);
void bind_insight(py::module_& module, py::class_<Model>& model);
void bind_lists(py::module_& module, py::class_<Model>& model);

}  // namespace fuserec::bindings
