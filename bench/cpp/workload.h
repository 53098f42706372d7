// The ratings to measure on.
#pragma once

#include <cstdint>
#include <filesystem>

#include "fuserec/data.h"

namespace fuserec::bench {

struct Workload {
  Data train;
  Ratings test;

  std::size_t n_train() const { return train.ratings.user.size() + train.events.user.size(); }
};

struct Size {
  Index users, items, ratings, features;
};

// Stars from 1 to 5, from offsets, tastes of rank 8, features and noise. A few users and items have most of
// the ratings, and no pair repeats. A tenth is held out.
Workload generate(const Size& size, std::uint64_t seed);

// A folder that fuserec.export_arrays wrote.
Workload read_arrays(const std::filesystem::path& folder);

}  // namespace fuserec::bench
