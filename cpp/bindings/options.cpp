#include "bind.h"

namespace fuserec::bindings {

void bind_options(py::module_& module) {
  py::enum_<Precision>(module, "Precision")
      .value("identity", Precision::identity)
      .value("diagonal", Precision::diagonal)
      .value("full", Precision::full)
      .value("known", Precision::known);
  py::enum_<Penalty>(module, "Penalty").value("l1", Penalty::l1).value("tlp", Penalty::tlp);
  py::enum_<Solver>(module, "Solver").value("auto", Solver::fast).value("admm", Solver::admm);
  py::enum_<Effort>(module, "Effort").value("normal", Effort::normal).value("quick", Effort::quick);
  py::enum_<Status>(module, "Status")
      .value("converged", Status::converged)
      .value("max_iter", Status::max_iterations)
      .value("stalled", Status::stalled);

  py::class_<Penalties>(module, "Penalties")
      .def(py::init<>())
      .def_readwrite("user_fusion", &Penalties::user_fusion)
      .def_readwrite("item_fusion", &Penalties::item_fusion)
      .def_readwrite("precision_fusion", &Penalties::precision_fusion)
      .def_readwrite("sparsity", &Penalties::sparsity)
      .def_readwrite("tau", &Penalties::tau);

  py::class_<Options>(module, "Options")
      .def(py::init<>())
      .def("copy", [](const Options& options) { return options; })
      .def_readwrite("n_factors", &Options::n_factors)
      .def_readwrite("effort", &Options::effort)
      .def_readwrite("precision", &Options::precision)
      .def_property(
          "known_precision", [](const Options& options) { return to_array(options.known_precision); },
          [](Options& options, const Array<double>& matrix) { options.known_precision = to_grid(matrix); })
      .def_readwrite("penalty", &Options::penalty)
      .def_readwrite("penalties", &Options::penalties)
      .def_readwrite("precision_prior", &Options::precision_prior)
      .def_readwrite("max_pairs", &Options::max_pairs)
      .def_readwrite("solver", &Options::solver)
      .def_readwrite("tol", &Options::tol)
      .def_readwrite("max_iter", &Options::max_iter)
      .def_readwrite("lowest_rating", &Options::lowest_rating)
      .def_readwrite("highest_rating", &Options::highest_rating)
      .def_readwrite("std_scale", &Options::std_scale)
      .def_readwrite("draft", &Options::draft)
      .def_readwrite("seed", &Options::seed);

  py::class_<Summary>(module, "Summary")
      .def_readonly("status", &Summary::status)
      .def_readonly("has_fused_model", &Summary::has_fused_model)
      .def_readonly("n_sweeps", &Summary::n_sweeps)
      .def_readonly("n_linked_pairs", &Summary::n_linked_pairs)
      .def_readonly("objective", &Summary::objective)
      .def_readonly("optimality", &Summary::optimality)
      .def_readonly("n_iter", &Summary::n_iter)
      .def_readonly("history", &Summary::history)
      .def_readonly("penalties", &Summary::penalties)
      .def_readonly("ceiling", &Summary::ceiling)
      .def_readonly("precision_prior", &Summary::precision_prior)
      .def_readonly("pooled_variance", &Summary::pooled_variance)
      .def_readonly("n_factors", &Summary::n_factors)
      .def_readonly("variance_bound_reached", &Summary::variance_bound_reached)
      .def_readonly("n_correlated_items", &Summary::n_correlated_items)
      .def_property_readonly("phases", [](const Summary& summary) {
        py::dict seconds;
        for (const Phase& phase : summary.phases) seconds[py::str(phase.name)] = phase.seconds;
        return seconds;
      });
}

}  // namespace fuserec::bindings
