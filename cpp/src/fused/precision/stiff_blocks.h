// Keeps nearly singular matrices from shortening everybody's step.
//
// Shared entries that suit most users bring those with many ratings close to singular. Such a user has
// Sigma_i = B + W W', where W holds a few leading directions and B is moderate. A move d then changes -1/2
// logdet by what it would with B alone, and by about
//
//   -1/2 logdet M,      M = I + W'd W - (d W)' B (d W),
//
// a barrier whose curvature no diagonal metric can see. So a step's model holds this term whole, with B taken
// as diagonal. It couples the entries only through M and d W, which are cheap to keep up to date while the
// entries move one at a time.
#pragma once

#include <vector>

#include "fused/precision/block_inverse.h"

namespace fuserec {

class StiffBlocks {
 public:
  // `rank` is the number of each block's directions, `leading` their W per rating, and `variance` Sigma's
  // diagonal.
  void choose(const Dataset& data, const std::vector<int>& rank, const Leading* leading,
              const double* variance);
  // Starts from d = 0. The model is that of the move `caution` d, divided by `caution`, so that a caution
  // above 1 keeps a margin from singular.
  void start(double caution);

  bool empty() const { return blocks_.empty(); }
  bool holds(Index rating) const { return row_of_[rating] >= 0; }

  // The methods below take two ratings of a block that it holds.
  // B_aa B_bb + B_ab^2, given Sigma_ab.
  double curvature_of_rest(Index a, Index b, double covariance) const;

  // What the barrier adds for their copy, beyond the gradient at d = 0.
  struct Derivatives {
    double slope, curvature;
  };
  Derivatives at(Index a, Index b) const;
  // Whether a move of that copy by x is short enough, in the barrier's own metric, to trust its derivatives.
  bool allows(const Derivatives& here, double x) const {
    return caution_ * here.curvature * square(x) < 0.125;
  }
  void move(Index a, Index b, double x);

  // d' (change of the barriers' gradient): the part of a move's curvature that is accounted for here.
  double bend() const;

 private:
  using Square = std::array<Leading, kMostLeading>;
  struct Row {
    Leading w, dw;
    double rest;  // B's diagonal.
    Index block;  // In blocks_.
  };
  struct Block {
    int rank;
    Square m, inverse;
  };

  template <int Rank>
  Derivatives at(const Row& i, const Row& j) const;
  template <int Rank>
  void move(Row& i, Row& j, double x);

  std::vector<Index> row_of_;  // Per rating, or -1.
  std::vector<Row> rows_;
  std::vector<Block> blocks_;
  double caution_ = 1;
};

}  // namespace fuserec
