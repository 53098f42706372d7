#include "bind.h"

namespace fuserec::bindings {

void bind_lists(py::module_& module, py::class_<Model>& model) {
  using namespace py::literals;
  py::class_<Occasion>(module, "Occasion")
      .def(py::init(
               [](std::vector<Index> context, double time) { return Occasion{std::move(context), time}; }),
           "context"_a, "time"_a);

  using Kind = Reason::Kind;
  py::enum_<Kind>(module, "ReasonKind")
      .value("baseline", Kind::baseline)
      .value("user_offset", Kind::user_offset)
      .value("item_offset", Kind::item_offset)
      .value("item_feature", Kind::item_feature)
      .value("user_feature", Kind::user_feature)
      .value("similar_item", Kind::similar_item)
      .value("other_taste", Kind::other_taste)
      .value("linked_item", Kind::linked_item)
      .value("same_item", Kind::same_item)
      .value("context", Kind::context)
      .value("time", Kind::time);

  model.def(
      "recommend",
      [](const Model& self, const Array<Index>& users, const Additions& additions, const Occasion& occasion,
         Index n, bool blend, bool exclude_seen, const Ratings* exclude,
         const std::optional<Array<Index>>& exclude_items, const std::optional<Array<Index>>& candidates,
         const Ratings* candidate_pairs, bool reasons, double diversity, int threads) {
        RecommendOptions options;
        options.n = n;
        options.rank_by = blend ? RankBy::blend : RankBy::rating;
        options.exclude_seen = exclude_seen;
        if (exclude) options.exclude = *exclude;
        if (candidates) options.candidates = to_vector(*candidates);
        if (candidate_pairs) options.candidate_pairs = *candidate_pairs;
        if (exclude_items) options.exclude_items = to_vector(*exclude_items);
        options.reasons = reasons;
        options.diversity = diversity;
        options.occasion = occasion;
        options.runtime = interruptible(threads);
        const std::vector<Index> asked = to_vector(users);
        Recommendations lists = without_gil([&] { return self.recommend(asked, options, additions); });
        return py::make_tuple(to_array(std::move(lists.user)), to_array(std::move(lists.rank)),
                              to_array(std::move(lists.item)), to_array(std::move(lists.score)),
                              to_array(std::move(lists.prediction)), to_array(std::move(lists.std)),
                              to_array(std::move(lists.because)));
      },
      "users"_a, "additions"_a, "occasion"_a, py::kw_only(), "n"_a, "blend"_a = true, "exclude_seen"_a = true,
      "exclude"_a = nullptr, "exclude_items"_a = py::none(), "candidates"_a = py::none(),
      "candidate_pairs"_a = nullptr, "reasons"_a = false, "diversity"_a = 0.0, "threads"_a = 0);

  model.def(
      "similar_items",
      [](const Model& self, const Array<Index>& items, Index n, const Additions& additions, int threads) {
        const std::vector<Index> asked = to_vector(items);
        SimilarItems found =
            without_gil([&] { return self.similar_items(asked, n, additions, interruptible(threads)); });
        return py::make_tuple(to_array(std::move(found.item)), to_array(std::move(found.rank)),
                              to_array(std::move(found.similar_item)), to_array(std::move(found.score)));
      },
      "items"_a, "n"_a, "additions"_a, "threads"_a = 0);
  model.def(
      "prepare_lists",
      [](const Model& self, int threads, const py::object& on_progress) {
        without_gil([&] { self.prepare_lists(interruptible(threads, on_progress)); });
      },
      "threads"_a = 0, "on_progress"_a = py::none());
  model.def("events", [](const Model& self) {
    Events rows = self.events();
    return py::make_tuple(to_array(std::move(rows.user)), to_array(std::move(rows.item)),
                          to_array(std::move(rows.time)), to_array(std::move(rows.count)));
  });
  model.def("user_event_counts", [](const Model& self) { return to_array(self.user_event_counts()); });
  model.def("item_event_counts", [](const Model& self) { return to_array(self.item_event_counts()); });

  model.def(
      "explain",
      [](const Model& self, Index user, Index item, const Additions& additions, const Occasion& occasion) {
        py::list rows;
        for (const Reason& reason :
             without_gil([&] { return self.explain(user, item, occasion, additions); })) {
          rows.append(py::make_tuple(reason.kind, reason.index, reason.value, reason.contribution));
        }
        return rows;
      },
      "user"_a, "item"_a, "additions"_a, "occasion"_a);
}

}  // namespace fuserec::bindings
