#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include "fuserec/data.h"

namespace fuserec {

enum class Precision { identity, diagonal, full, known };
enum class Penalty { l1, tlp };
enum class Solver { fast, admm };
enum class Effort { normal, quick };

// The weights of the objective (docs/model.md). An empty one gets a default from the data. An infinite fusion
// weight fuses everything, and infinite sparsity leaves the diagonal.
struct Penalties {
  std::optional<double> user_fusion;
  std::optional<double> item_fusion;
  std::optional<double> precision_fusion;
  std::optional<double> sparsity;
  std::optional<double> tau;
};

struct Progress {
  std::string_view stage;
  int iteration = 0;
};

// How a call runs. Results never depend on it.
struct Runtime {
  int threads = 0;  // 0: OMP_NUM_THREADS, or else the cores that the process may use.
  // Called on the calling thread, about 20 times a second. Returning false throws Cancelled.
  std::function<bool(const Progress&)> on_progress;
};

struct Options {
  std::optional<int> n_factors;  // Rank of the factor stage. Empty: from the data; 0: no factor stage.
  Effort effort = Effort::normal;

  Precision precision = Precision::full;
  Matrix known_precision;  // For Precision::known: items x items. Omega_i is its submatrix.
  Penalty penalty = Penalty::l1;
  Penalties penalties;
  std::optional<double> precision_prior;  // Empty: 10, or 0 (the published objective) for Solver::admm.
  std::optional<std::int64_t> max_pairs;  // Budget of item pairs within users that may correlate.

  Solver solver = Solver::fast;
  std::optional<double> tol;  // On Summary::optimality. Empty: 1e-4, or 3e-3 after a factor stage.
  int max_iter = 500;         // Outer steps of the fused model, and sweeps of the factor stage.

  // Predictions are clipped to this range. Empty: to the ratings' own, if they lie on a discrete scale.
  std::optional<double> lowest_rating;
  std::optional<double> highest_rating;

  double std_scale = 1;  // Multiplies every predicted std, as held-out ratings may call for.

  // This fit is a step in a search, and a warm fit on more ratings will follow: the factor stage may stop
  // early.
  bool draft = false;
  std::uint64_t seed = 0;
  Runtime runtime;
};

}  // namespace fuserec
