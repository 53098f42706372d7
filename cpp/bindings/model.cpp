#include "bind.h"

namespace fuserec::bindings {

py::class_<Model> bind_model(py::module_& module) {
  using namespace py::literals;
  py::class_<Model> model(module, "Model");
  model.def_property_readonly("summary", &Model::summary)
      .def(
          "predict",
          [](const Model& self, const Ratings& pairs, const Additions& additions, bool with_std,
             bool conditional, bool clip, int threads) {
            const PredictOptions options{with_std, conditional, clip, interruptible(threads)};
            Predictions predictions = without_gil([&] { return self.predict(pairs, options, additions); });
            return py::make_tuple(to_array(std::move(predictions.mean)),
                                  to_array(std::move(predictions.std)));
          },
          "pairs"_a, "additions"_a = Additions(), py::kw_only(), "with_std"_a = false, "conditional"_a = true,
          "clip"_a = true, "threads"_a = 0)
      .def(
          "predict_distribution",
          [](const Model& self, const Ratings& pairs, const Additions& additions, bool conditional,
             int threads) {
            const PredictOptions options{true, conditional, true, interruptible(threads)};
            Distributions found =
                without_gil([&] { return self.predict_distribution(pairs, options, additions); });
            return py::make_tuple(to_array(std::move(found.levels)), to_array(std::move(found.chances)));
          },
          "pairs"_a, "additions"_a, py::kw_only(), "conditional"_a = true, "threads"_a = 0)
      .def(
          "predict_interval",
          [](const Model& self, const Ratings& pairs, const Additions& additions, double level,
             bool conditional, int threads) {
            const PredictOptions options{true, conditional, true, interruptible(threads)};
            Intervals found =
                without_gil([&] { return self.predict_interval(pairs, level, options, additions); });
            return py::make_tuple(to_array(std::move(found.low)), to_array(std::move(found.high)));
          },
          "pairs"_a, "additions"_a, py::kw_only(), "level"_a, "conditional"_a = true, "threads"_a = 0)
      .def(
          "log_likelihood",
          [](const Model& self, const Ratings& ratings, int threads) {
            return without_gil([&] { return self.log_likelihood(ratings, interruptible(threads)); });
          },
          "ratings"_a, "threads"_a = 0)
      .def("user_coefficients", [](const Model& self) { return to_array(self.user_coefficients()); })
      .def("item_coefficients", [](const Model& self) { return to_array(self.item_coefficients()); })
      .def("ratings", [](const Model& self) { return to_columns(self.ratings()); })
      .def("leave_one_out",
           [](const Model& self) {
             Predictions left_out = self.leave_one_out();
             return py::make_tuple(to_array(std::move(left_out.mean)), to_array(std::move(left_out.std)));
           })
      .def("user_rating_counts", [](const Model& self) { return to_array(self.user_rating_counts()); })
      .def("item_rating_counts", [](const Model& self) { return to_array(self.item_rating_counts()); })
      .def(
          "user_precision",
          [](const Model& self, Index user) {
            const UserPrecision omega = self.user_precision(user);
            return py::make_tuple(to_array(omega.items), to_array(omega.row), to_array(omega.column),
                                  to_array(omega.value));
          },
          "user"_a)
      .def(
          "item_graph",
          [](const Model& self, double fdr, int threads) {
            const ItemGraph graph = without_gil([&] { return self.item_graph(fdr, interruptible(threads)); });
            return py::make_tuple(to_array(graph.item_a), to_array(graph.item_b),
                                  to_array(graph.partial_correlation), to_array(graph.n_users),
                                  to_array(graph.std_error), to_array(graph.q_value));
          },
          "fdr"_a, "threads"_a = 0);

  module.def(
      "fit",
      [](const PreparedData& data, Options options, const Model* warm_start, int threads,
         const py::object& on_progress) {
        options.runtime = interruptible(threads, on_progress);
        return without_gil([&] { return fit(data, options, warm_start); });
      },
      "data"_a, "options"_a, "warm_start"_a = nullptr, "threads"_a = 0, "on_progress"_a = py::none());

  py::class_<Descriptions>(module, "Descriptions")
      .def(py::init<>())
      .def(py::init([](const Array<Index>& rows, const Array<double>& features, const SparseMatrix& words,
                       const SparseMatrix& sparse) {
             return Descriptions{to_vector(rows), to_grid(features), sparse, words};
           }),
           "rows"_a, "features"_a, "words"_a, "sparse"_a);
  module.def(
      "update",
      [](const Model& earlier, const Ratings& ratings, const Events& events, const Descriptions& users,
         const Descriptions& items, Options options, int threads) -> std::optional<Model> {
        options.runtime = interruptible(threads);
        Model updated =
            without_gil([&] { return update(earlier, {ratings, events, users, items}, options); });
        if (&updated.state() == &earlier.state()) return {};
        return updated;
      },
      "model"_a, "ratings"_a, "events"_a, "users"_a, "items"_a, "options"_a, "threads"_a = 0,
      "None if the batch has nothing new.");
  return model;
}

}  // namespace fuserec::bindings
