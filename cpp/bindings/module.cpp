#include "bind.h"

PYBIND11_MODULE(_core, module) {
  using namespace fuserec;
  using namespace fuserec::bindings;
  module.doc() = "The C++ core of fuserec: indices and numbers in, numbers out.";

  bind_data(module);
  bind_options(module);
  py::class_<Model> model = bind_model(module);
  bind_io(module, model);
  bind_insight(module, model);
  bind_lists(module, model);
  bind_sharding(module);

  module.def("build_info", [] {
    const BuildInfo info = build_info();
    return py::dict(py::arg("version") = info.version, py::arg("cpu_level") = info.cpu_level,
                    py::arg("openmp") = info.openmp, py::arg("threads") = info.threads);
  });
}
