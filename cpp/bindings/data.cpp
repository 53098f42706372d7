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

  py::class_<Events>(module, "Events")
      .def(py::init<>())
      .def(py::init([](const Array<Index>& user, const Array<Index>& item,
                       const std::optional<Array<double>>& time, const std::optional<Array<double>>& count) {
             const auto or_empty = [](const auto& array) {
               return array ? to_vector(*array) : std::vector<double>();
             };
             return Events{{to_vector(user), to_vector(item), or_empty(time), {}}, or_empty(count)};
           }),
           "user"_a, "item"_a, "time"_a, "count"_a);

  py::class_<SparseMatrix>(module, "SparseMatrix")
      .def(py::init<>())
      .def(py::init([](Index cols, const Array<std::int64_t>& start, const Array<Index>& column,
                       const Array<float>& value) {
             return SparseMatrix{Index(start.size() - 1), cols, to_vector(start), to_vector(column),
                                 to_vector(value)};
           }),
           "cols"_a, "start"_a, "column"_a, "value"_a);

  py::class_<SparseFeatures>(module, "SparseFeatures")
      .def(py::init<>())
      .def(py::init([](const SparseMatrix& values, const Array<Index>& group_end) {
             return SparseFeatures{values, to_vector(group_end)};
           }),
           "values"_a, "group_end"_a);

  py::class_<PreparedData>(module, "Data", "It empties the rows and the events, to spare a copy.")
      .def(py::init([](Ratings& ratings, const Array<double>& user_features,
                       const Array<double>& item_features, bool standardize, Events* events,
                       const SparseMatrix& item_words, const SparseFeatures& user_sparse,
                       const SparseFeatures& item_sparse) {
             const Data data{std::move(ratings),
                             0,
                             0,
                             to_grid(user_features),
                             to_grid(item_features),
                             standardize,
                             events ? std::move(*events) : Events(),
                             item_words,
                             user_sparse,
                             item_sparse};
             return without_gil([&] { return PreparedData(data); });
           }),
           "ratings"_a, "user_features"_a, "item_features"_a, "standardize"_a, "events"_a = nullptr,
           "item_words"_a = SparseMatrix(), "user_sparse"_a = SparseFeatures(),
           "item_sparse"_a = SparseFeatures())
      .def("ratings", [](const PreparedData& self) { return to_columns(self.ratings()); });

  py::class_<Additions>(module, "Additions")
      .def(py::init<>())
      .def(py::init([](const Array<double>& user_features, const Array<double>& item_features,
                       const Ratings* history, const Events& events, const SparseMatrix& item_words,
                       const SparseMatrix& user_sparse, const SparseMatrix& item_sparse) {
             return Additions{to_grid(user_features),
                              to_grid(item_features),
                              history ? *history : Ratings(),
                              events,
                              item_words,
                              user_sparse,
                              item_sparse};
           }),
           "user_features"_a, "item_features"_a, "history"_a, "events"_a = Events(),
           "item_words"_a = SparseMatrix(), "user_sparse"_a = SparseMatrix(),
           "item_sparse"_a = SparseMatrix());
}

}  // namespace fuserec::bindings
