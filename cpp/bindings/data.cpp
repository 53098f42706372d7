#include "bind.h"

namespace fuserec::bindings {

void bind_data(py::module_& module) {
  using namespace py::literals;
  py::class_<Ratings>(module, "Rows", "Pairs, with their ratings if `value` is given.")
      .def(py::init([](const Array<Index>& user, const Array<Index>& item,
                       const std::optional<Array<double>>& value, const std::optional<Array<double>>& time,
                       const std::optional<Array<Index>>& context) {
             Ratings rows;
             rows.user = to_vector(user);
             rows.item = to_vector(item);
             if (value) rows.value = to_vector(*value);
             if (time) rows.time = to_vector(*time);
             if (context) rows.context = to_grid(*context);
             return rows;
           }),
           "user"_a, "item"_a, "value"_a = py::none(), "time"_a = py::none(), "context"_a = py::none());

  py::class_<PreparedData>(module, "Data")
      .def(py::init([](const Ratings& ratings, const Array<double>& user_features,
                       const Array<double>& item_features, bool standardize) {
             const Data data{ratings, 0, 0, to_grid(user_features), to_grid(item_features), standardize};
             return without_gil([&] { return PreparedData(data); });
           }),
           "ratings"_a, "user_features"_a, "item_features"_a, "standardize"_a)
      .def("ratings", [](const PreparedData& self) { return to_columns(self.ratings()); });

  py::class_<Additions>(module, "Additions")
      .def(py::init<>())
      .def(py::init([](const Array<double>& user_features, const Array<double>& item_features,
                       const Ratings* history) {
             return Additions{to_grid(user_features), to_grid(item_features), history ? *history : Ratings()};
           }),
           "user_features"_a, "item_features"_a, "history"_a);
}

}  // namespace fuserec::bindings
