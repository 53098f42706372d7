#include "update/factor_rows.h"

#include "data/embedding.h"
#include "factors/prior/long_tail.h"
#include "update/rows.h"

namespace fuserec {
namespace {

void grow_side(const Side& data, const std::vector<std::uint8_t>& changed, FactorSide& side) {
  for (Grid<float>* grid : {&side.mean, &side.variance, &side.embedding}) grow(*grid, data.size);
  side.noise_scale.resize(data.size, 1);
  side.degree.resize(data.size);
  if (!side.tail.empty()) side.tail.resize(data.size);
  for (Index row = 0; row < data.size; ++row) {
    if (!changed[row] || side.degree[row] > 0) continue;
    const std::vector<float>& variance = cold_prior(side, data.features, row, side.mean.row(row));
    std::copy(variance.begin(), variance.end(), side.variance.row(row));
    if (!side.tail.empty()) side.tail[row] = cold_tail(side, data.features, row);
  }
}

// The squared singular values S^2 of data/embedding.h.
std::vector<double> squared_singular_values(const FactorSide& users) {
  std::vector<double> squares(users.embedding.cols, 1e-30);
  for (Index user = 0; user < users.embedding.rows; ++user) {
    const double weight = embedding_weight(users.degree[user]);
    for (Index c = 0; c < count(squares); ++c) squares[c] += weight * square(users.embedding(user, c));
  }
  return squares;
}

}  // namespace

FactorModel grown_factors(const FactorModel& earlier, const Merged& merged) {
  FactorModel model = earlier;
  grow_side(merged.data->users, merged.user_changed, model.users);
  grow_side(merged.data->items, merged.item_changed, model.items);
  return model;
}

// A user's embedding is a weighted sum of their items' embeddings. An item's is the like sum over its users,
// divided by S^2.
void add_pairs(const Dataset& earlier, const Merged& merged, FactorModel& model) {
  const Dataset& data = *merged.data;
  FactorSide &users = model.users, &items = model.items;
  const Index width = users.embedding.cols;
  std::vector<std::pair<Index, Index>> pairs;
  for (Index r = 0; r < data.size(); ++r) {
    if (merged.origin[r] >= 0) continue;
    const Index user = data.ratings.user[r], item = data.ratings.item[r];
    const Index* rated = earlier.ratings.item.data();
    const std::vector<Index>& start = earlier.users.ratings.start;
    if (user >= earlier.users.size || !std::binary_search(rated + start[user], rated + start[user + 1], item))
      pairs.emplace_back(user, item);
  }
  for (const auto& [user, item] : pairs) {
    const float weight = embedding_weight(items.degree[item]);
    for (Index c = 0; c < width; ++c) users.embedding(user, c) += weight * items.embedding(item, c);
    ++users.degree[user];
  }
  const std::vector<double> squares = squared_singular_values(users);
  for (const auto& [user, item] : pairs) {
    const double weight = embedding_weight(users.degree[user]);
    for (Index c = 0; c < width; ++c)
      items.embedding(item, c) += float(weight * users.embedding(user, c) / squares[c]);
    ++items.degree[item];
    if (!items.tail.empty()) items.tail[item] = 0;
  }
}

}  // namespace fuserec
