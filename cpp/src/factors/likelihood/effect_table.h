// One table of random effects: finding a cell, and expectation propagation between cells and ratings.
#pragma once

#include <vector>

#include "data/dataset.h"
#include "factors/factor_model.h"
#include "support/shards.h"

namespace fuserec {

struct Gaussian {
  float mean = 0;
  float variance = 0;
};

// In this form, independent observations add up.
struct NaturalGaussian {
  double precision = 0;
  double weighted_mean = 0;
  operator Gaussian() const { return {float(weighted_mean / precision), float(1 / precision)}; }
};

struct Effect : Gaussian {
  bool rated = false;  // If the cell has no ratings, this is the prior.
};

inline bool is_per_pair(const EffectTable& table) { return table.by_user && table.by_item; }

// `context` is null if unknown. A missing level is a level of its own.
std::int64_t cell_key(const EffectTable& table, const Dataset& data, Index user, Index item,
                      const Index* context);
Effect find_cell(const EffectTable& table, std::int64_t key);
// As find_cell(), for users and items that may lie past the Dataset's.
Effect find_effect(const EffectTable& table, const Dataset& data, Index user, Index item,
                   const Index* context);

// Per rating: what all other ratings say of its latent value, and the observation that stands in for it.
struct RatingBeliefs {
  std::vector<Gaussian> latent;
  std::vector<Gaussian> observed;
};

class EffectTerm {
 public:
  // `kind` is a table without cells. It gets one for each distinct key; there is a key per rating.
  // Cells that do not differ by user are those of all shards.
  EffectTerm(EffectTable kind, const std::vector<std::int64_t>& keys, const Shards& shards = kAlone);

  EffectTable table;

  bool is_shared() const { return is_shared_; }
  Index n_cells() const { return count(table.keys); }
  Index first_rating(Index cell) const { return *ratings_.begin(cell); }

  // All of a cell's ratings as one observation, once the other terms are taken off.
  NaturalGaussian pooled(Index cell, const RatingBeliefs& beliefs) const;

  // Gives each of the cell's ratings the effect that the others and the prior imply.
  void pass_on(Index cell, Gaussian prior, Gaussian pooled, RatingBeliefs& beliefs);

 private:
  Gaussian remainder(Index rating, const RatingBeliefs& beliefs) const;

  Buckets ratings_;
  bool is_shared_;                 // Other shards may have ratings of the same cells.
  std::vector<Gaussian> message_;  // Per rating: this term's part in its latent value.
};

}  // namespace fuserec
