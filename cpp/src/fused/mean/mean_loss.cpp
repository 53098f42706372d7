#include "fused/mean/mean_loss.h"

#include "fused/mean/kernels.h"

namespace fuserec {
namespace {

constexpr Index kRatingsPerTask = 4096;

}  // namespace

MeanLoss::MeanLoss(const Problem& problem, Execution& execution)
    : problem_(problem), execution_(execution), factor_(problem.data.size()), totals_(execution) {
  for (const Term& term : problem.design.terms()) {
    execution.poll();
    const Matrix& features = *term.features;
    const Index t = count(padded_), n = count(term.rated), width = padded_width(features.cols);
    Padded& padded =
        padded_.emplace_back(Padded{Matrix(term.n_owners, width), Matrix(features.rows, width), size_});
    for (Index row = 0; row < features.rows; ++row) {
      std::copy_n(features.row(row), features.cols, padded.features.row(row));
    }
    for (double& value : squared_features_.emplace_back(padded.features).values) value *= value;
    for (Index c = 0; c < features.cols && n > 0; ++c, size_ += n) columns_.push_back({t, c, size_, n});
    for (Index begin = 0, end = 0; begin < n && width > 0; begin = end) {
      for (Index work = 0; end < n && work < kRatingsPerTask; ++end)
        work += term.ratings->size(term.rated[end]);
      tasks_.push_back({t, begin, end});
    }
  }
}

std::vector<double> MeanLoss::flatten(const Coefficients& coefficients) const {
  std::vector<double> x(size_);
  for (const Column& column : columns_) {
    execution_.poll();
    const std::vector<Index>& rated = problem_.design.terms()[column.term].rated;
    const Matrix& matrix = coefficients[column.term];
    for (Index k = 0; k < column.size; ++k) x[column.first + k] = matrix(rated[k], column.coordinate);
  }
  return x;
}

Coefficients MeanLoss::unflatten(const std::vector<double>& x) const {
  Coefficients coefficients = problem_.design.zeros();
  for (const Column& column : columns_) {
    execution_.poll();
    const std::vector<Index>& rated = problem_.design.terms()[column.term].rated;
    Matrix& matrix = coefficients[column.term];
    for (Index k = 0; k < column.size; ++k) matrix(rated[k], column.coordinate) = x[column.first + k];
  }
  return coefficients;
}

template <class Finish>
void MeanLoss::sum_over_owners(bool squared, std::vector<double>& out, Finish finish) {
  out.resize(size_);
  execution_.for_each(count(tasks_), 1, [&](Index k, int thread) {
    const Task& task = tasks_[k];
    const Term& term = problem_.design.terms()[task.term];
    const Matrix& features = squared ? squared_features_[task.term] : padded_[task.term].features;
    std::vector<double>& total = totals_[thread];
    total.resize(features.cols);
    const Offset n = count(term.rated);
    for (Index place = task.begin; place < task.end; ++place) {
      const Index owner = term.rated[place];
      sum_features(term.ratings->begin(owner), term.ratings->size(owner), term.partner, factor_.data(),
                   features.values.data(), features.cols, total.data());
      for (Index c = 0; c < term.features->cols; ++c) {
        const Offset position = padded_[task.term].first + c * n + place;
        out[position] = finish(total[c], position, term);
      }
    }
  });
}

double MeanLoss::load(const std::vector<double>& x) {
  const std::vector<Term>& terms = problem_.design.terms();
  return execution_.sum(count(tasks_), 1, [&](Index k, int) {
    const Task& task = tasks_[k];
    const Term& term = terms[task.term];
    Padded& padded = padded_[task.term];
    const Offset n = count(term.rated);
    double squares = 0;
    for (Index c = 0; c < term.features->cols; ++c) {
      const double* column = x.data() + padded.first + c * n;
      for (Index place = task.begin; place < task.end; ++place) {
        padded.coefficients(term.rated[place], c) = column[place];
        squares += square(column[place]);
      }
    }
    return term.ridge * squares;
  });
}

void MeanLoss::fill_residuals(Index begin, Index end, double* residual) const {
  const std::vector<Term>& terms = problem_.design.terms();
  for (Index r = begin; r < end; ++r) residual[r] = problem_.target(r);
  for (Index t = 0; t < count(terms); ++t) {
    const Padded& padded = padded_[t];
    if (padded.features.cols == 0) continue;
    subtract_term(terms[t].owner + begin, terms[t].partner + begin, end - begin,
                  padded.coefficients.values.data(), padded.features.values.data(), padded.features.cols,
                  residual + begin);
  }
  for (Index r = begin; r < end; ++r) residual[r] *= problem_.weight(r);
}

void MeanLoss::residuals(const std::vector<double>& x, std::vector<double>& residual) {
  load(x);
  residual.resize(problem_.data.size());
  execution_.for_chunks(problem_.data.size(), kRatingsPerTask, [&](Offset begin, Offset end, int) {
    fill_residuals(Index(begin), Index(end), residual.data());
  });
}

double MeanLoss::evaluate(const std::vector<double>& x, const BlockMatrices& omega,
                          std::vector<double>& residual, std::vector<double>& gradient) {
  const double ridge = load(x);
  const std::vector<Index>& block_start = problem_.data.block_start;
  residual.resize(problem_.data.size());
  const double quadratic = execution_.sum(count(problem_.block_runs) - 1, 1, [&](Index run, int) {
    const Index first_block = problem_.block_runs[run], end_block = problem_.block_runs[run + 1];
    const Index begin = block_start[first_block], end = block_start[end_block];
    fill_residuals(begin, end, residual.data());
    omega.multiply(first_block, end_block, residual.data(), factor_.data());
    double total = 0;
    for (Index r = begin; r < end; ++r) {
      total += residual[r] * factor_[r];
      factor_[r] *= problem_.weight(r);
    }
    return total;
  });

  sum_over_owners(false, gradient, [&](double sum, Offset position, const Term& term) {
    return term.ridge * x[position] - sum;
  });
  return 0.5 * (quadratic + ridge);
}

void MeanLoss::curvature(const BlockMatrices& omega, std::vector<double>& diagonal) {
  execution_.for_each(problem_.data.size(), kRatingsPerTask,
                      [&](Index r, int) { factor_[r] = omega.value[r] * square(problem_.weight(r)); });
  sum_over_owners(true, diagonal, [](double sum, Offset, const Term& term) { return sum + term.ridge; });
}

}  // namespace fuserec
