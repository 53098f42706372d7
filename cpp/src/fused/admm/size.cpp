#include "fused/admm/size.h"

#include "data/limits.h"
#include "fused/admm/pairs.h"
#include "support/require.h"

namespace fuserec {
namespace {

void check_count(double n, Offset limit, const char* what) {
  require(n <= limit, "solver admm would need ", Offset(std::min(n, 1e18)), what, ", more than its limit of ",
          limit, ": use the default solver, which minimises the same objective");
}

}  // namespace

double check_admm_size(const Dataset& data) {
  const Design design(data, false);
  double n_variables = 0;
  for (const Term& term : design.terms()) {
    const double width = term.features->cols;
    n_variables += width * (n_pairs(count(term.rated)) + width * count(term.rated));
  }
  check_count(n_variables, limits::kAdmmVariables, " pair variables");
  return n_variables;
}

void check_admm_size(const Dataset& data, const std::vector<PrecisionMatrices::Entry>& entries) {
  double n_variables = check_admm_size(data), n_cells = data.size();
  for (const Index item : data.items.rated) n_variables += n_pairs(data.items.ratings.size(item) + 1);
  for (const PrecisionMatrices::Entry& entry : entries) {
    n_variables += n_pairs(entry.n_raters + 1);
    n_cells += entry.n_raters;
  }
  check_count(n_variables, limits::kAdmmVariables, " pair variables");
  check_count(n_cells, limits::kAdmmCells, " cells in the users' precision matrices");
}

}  // namespace fuserec
