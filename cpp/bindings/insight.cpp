#include "bind.h"

namespace fuserec::bindings {

void bind_insight(py::module_& module, py::class_<Model>& model) {
  using namespace py::literals;
  py::enum_<Role>(module, "Role").value("user", Role::user).value("item", Role::item);

  model.def(
           "features", [](const Model& self, Role role) { return to_array(self.features(role)); }, "role"_a)
      .def(
          "feature_effects",
          [](const Model& self, Role role, int threads) {
            return to_array(without_gil([&] { return self.feature_effects(role, interruptible(threads)); }));
          },
          "role"_a, "threads"_a = 0)
      .def(
          "tastes",
          [](const Model& self, Role role, int threads) {
            Tastes tastes = without_gil([&] { return self.tastes(role, interruptible(threads)); });
            return py::make_tuple(to_array(std::move(tastes.own)), to_array(std::move(tastes.partner)));
          },
          "role"_a, "threads"_a = 0)
      .def(
          "context_effects",
          [](const Model& self, int threads) {
            const ContextEffects found =
                without_gil([&] { return self.context_effects(interruptible(threads)); });
            return py::make_tuple(to_array(found.effect), to_array(found.std), to_array(found.n_ratings));
          },
          "threads"_a = 0)
      .def("own_precisions", [](const Model& self) {
        const OwnPrecisions own = self.own_precisions();
        return py::make_tuple(to_array(own.user), to_array(own.item_a), to_array(own.item_b),
                              to_array(own.difference));
      });
}

}  // namespace fuserec::bindings
