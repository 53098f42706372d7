#include <stdexcept>

#include "harness.h"
#include "samples.h"

namespace fuserec::testing {
namespace {

double error_on(const Model& model, const Ratings& ratings) {
  const std::vector<double> mean = model.predict(ratings).mean;
  double total = 0;
  for (std::size_t k = 0; k < mean.size(); ++k) total += std::pow(mean[k] - ratings.value[k], 2);
  return std::sqrt(total / double(mean.size()));
}

TEST_CASE(new_users_are_learned_about_as_well_as_by_a_refit) {
  const Sample sample = planted(100, 40);
  const Ratings& all = sample.data.ratings;
  Data early = sample.data;
  early.ratings = {};
  Batch batch;
  for (std::size_t r = 0; r < all.user.size(); ++r) {
    Ratings& part = all.user[r] < 90 ? early.ratings : batch.ratings;
    part.user.push_back(all.user[r]);
    part.item.push_back(all.item[r]);
    part.value.push_back(all.value[r]);
  }
  const Model stale = fit(early), updated = update(stale, batch);
  const double best = error_on(fit(sample.data), sample.held_out);
  CHECK(error_on(updated, sample.held_out) - best < 0.1 * (error_on(stale, sample.held_out) - best));
  CHECK(&update(updated, batch).state() == &updated.state());
}

TEST_CASE(every_kind_of_model_takes_new_ids_on_any_number_of_threads) {
  for (const Data& data : {planted(30, 12).data, with_everything(30, 12), events_only(30, 12)}) {
    for (Options options : kinds_of_fit()) {
      const Model model = fit(data, options);
      const Index user = model.n_users() + 1, item = model.n_items();
      Batch batch;
      if (model.inputs().has_ratings) batch.ratings = {{{0, user, user}, {item, 1, item}, {}, {}}, {3, 3, 4}};
      batch.events = {{{user, 1}, {2, item}, {}, {}}, {}};
      batch.items = {{item, 0}, Matrix(2, model.inputs().n_item_features, 0.5)};
      if (data.item_sparse.values.rows > 0) batch.items.sparse = {2, 3, {0, 1, 2}, {2, 1}, {1, 1}};
      options.runtime.threads = 1;
      const Model updated = update(model, batch, options);
      CHECK(updated.n_users() == user + 1 && updated.n_items() == item + 1);
      CHECK(updated.events().user.size() == model.events().user.size() + 2);
      CHECK(use_everything(from_bytes(to_bytes({updated})).model) == use_everything(updated));
      options.runtime.threads = 3;
      CHECK(use_everything(updated) == use_everything(update(model, batch, options)));
    }
  }
}

TEST_CASE(a_bad_batch_is_refused) {
  const Model model = fit(planted(30, 12).data);
  const auto with_items = [](Descriptions items) { return Batch{{}, {}, {}, std::move(items)}; };
  CHECK_THROWS(std::invalid_argument, update(model, {{{{-1}, {0}, {}, {}}, {3}}}));
  CHECK_THROWS(std::invalid_argument, update(model, {{{{2'000'000'000}, {0}, {}, {}}, {3}}}));
  CHECK_THROWS(std::invalid_argument, update(model, {{{{0, 1}, {0}, {}, {}}, {3}}}));
  CHECK_THROWS(std::invalid_argument, update(model, with_items({{1, 1}})));
  CHECK_THROWS(std::invalid_argument, update(model, with_items({{-1}})));
  CHECK_THROWS(std::invalid_argument, update(model, with_items({{1}, {}, {1, 3, {0, 1}, {2}, {1}}})));
  CHECK_THROWS(std::invalid_argument, update(model, with_items({{1}, Matrix(1, 99)})));
}

}  // namespace
}  // namespace fuserec::testing
