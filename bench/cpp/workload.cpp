#include "workload.h"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <numeric>
#include <random>
#include <stdexcept>

namespace fuserec::bench {
namespace {

namespace fs = std::filesystem;
using Random = std::mt19937_64;

constexpr Index kRank = 8;

Matrix normal_matrix(Index rows, Index cols, Random& random) {
  std::normal_distribution<double> normal;
  Matrix matrix(rows, cols);
  for (double& value : matrix.values) value = normal(random);
  return matrix;
}

// Draws 0..n-1 with log-normal weights.
std::discrete_distribution<Index> long_tail(Index n, double spread, Random& random) {
  std::vector<double> weights = normal_matrix(n, 1, random).values;
  for (double& weight : weights) weight = std::exp(spread * weight);
  return {weights.begin(), weights.end()};
}

std::vector<Index> ratings_per_user(const Size& size, Random& random) {
  std::discrete_distribution<Index> activity = long_tail(size.users, 1, random);
  std::vector<Index> counts(size.users);
  for (Index r = 0; r < size.ratings; ++r) {
    Index user = activity(random);
    while (counts[user] == size.items) user = Index(random() % size.users);
    ++counts[user];
  }
  return counts;
}

// Two 64-bit integers, the rows and the columns, and then the values.
template <class T>
Grid<T> read_grid(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::uint64_t shape[2] = {};
  file.read(reinterpret_cast<char*>(shape), sizeof shape);
  const std::uint64_t n_bytes = file ? fs::file_size(path) - sizeof shape : 0;
  if (!file || std::max(shape[0], shape[1]) > INT32_MAX || n_bytes / sizeof(T) != shape[0] * shape[1]) {
    throw std::invalid_argument(path.string() + " is missing, or not an array from fuserec.export_arrays");
  }
  Grid<T> grid{Index(shape[0]), Index(shape[1])};
  file.exceptions(std::ios::failbit);
  file.read(reinterpret_cast<char*>(grid.values.data()), std::streamsize(grid.values.size() * sizeof(T)));
  return grid;
}

Ratings read_ratings(const fs::path& folder, const std::string& part) {
  return {{read_grid<Index>(folder / (part + "_user.int32")).values,
           read_grid<Index>(folder / (part + "_item.int32")).values,
           read_grid<double>(folder / (part + "_time.float64")).values,
           read_grid<Index>(folder / (part + "_context.int32"))},
          read_grid<double>(folder / (part + "_rating.float64")).values};
}

}  // namespace

Workload generate(const Size& size, std::uint64_t seed) {
  if (std::min({size.users, size.items, size.features + 1}) < 1 || size.ratings < 10 ||
      size.ratings > std::int64_t(size.users) * size.items) {
    throw std::invalid_argument("the sizes must be positive, with from 10 to users x items ratings");
  }
  Random random(seed);
  Workload work;
  Data& train = work.train;
  train.n_users = size.users;
  train.n_items = size.items;
  train.user_features = normal_matrix(size.users, size.features, random);
  train.item_features = normal_matrix(size.items, size.features, random);
  const Matrix users = normal_matrix(size.users, 1 + kRank, random);
  const Matrix items = normal_matrix(size.items, 1 + kRank, random);
  std::normal_distribution<double> noise(0, 0.7);
  const auto stars = [&](Index i, Index j) {
    const double taste = std::inner_product(users.row(i) + 1, users.row(i + 1), items.row(j) + 1, 0.0);
    const double features = std::inner_product(train.user_features.row(i), train.user_features.row(i + 1),
                                               train.item_features.row(j), 0.0);
    const double mean = 3.5 + 0.4 * (users(i, 0) + items(j, 0)) + 0.2 * taste + 0.1 * features;
    return std::clamp(std::round(mean + noise(random)), 1.0, 5.0);
  };

  std::discrete_distribution<Index> popularity = long_tail(size.items, 1.5, random);
  const std::vector<Index> counts = ratings_per_user(size, random);
  std::vector<Index> last_rater(size.items, -1);
  for (Index user = 0, n_made = 0; user < size.users; ++user) {
    for (Index k = 0; k < counts[user]; ++k) {
      Index item = popularity(random);
      while (last_rater[item] == user) item = Index(random() % size.items);
      last_rater[item] = user;
      Ratings& part = ++n_made % 10 == 0 ? work.test : train.ratings;
      part.user.push_back(user);
      part.item.push_back(item);
      part.value.push_back(stars(user, item));
    }
  }
  return work;
}

Workload read_arrays(const fs::path& folder) {
  Workload work;
  work.train.ratings = read_ratings(folder, "train");
  work.train.user_features = read_grid<double>(folder / "user_features.float64");
  work.train.item_features = read_grid<double>(folder / "item_features.float64");
  work.test = read_ratings(folder, "test");
  if (work.test.value.empty()) throw std::invalid_argument("there are no test ratings");
  return work;
}

}  // namespace fuserec::bench
