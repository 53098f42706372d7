// The part of Predictor that folds in ratings which the fit did not see.
#include "predict/predictor.h"

namespace fuserec {

void Predictor::fold_in_history(Execution& execution) {
  const Ratings& history = extension_.history;
  const Index n = count(history.value);
  const auto sd = [&](Index row) { return factors_ ? factors_->history_sd(row) : 1; };
  std::vector<double> residual(n), precision(n);
  for (Index row = 0; row < n; ++row) {
    residual[row] = factors_ ? factors_->history_residual(row) : history.value[row];
    precision[row] =
        model_.errors.links.diagonal(history.item[row]) / (model_.errors.noise_variance * square(sd(row)));
  }
  if (fused_mean_) fused_mean_->fold_in(residual, precision, execution);
  for (Index row = 0; row < n; ++row) {
    residual[row] -= fused_part(history.user[row], history.item[row], history.context.row(row));
    residual[row] /= sd(row);
  }
  merged_.resize(extension_.history_users.size());
  execution.for_each(count(merged_), 8, [&](Index k, int) { merge(k, residual, merged_[k]); });
}

void Predictor::merge(Index position, const std::vector<double>& history_residual, Merged& merged) const {
  struct Row {
    Index item;
    const Index* context;
    double time, residual;
  };
  const auto row_of = [](const Ratings& ratings, Index r, double residual) {
    return Row{ratings.item[r], ratings.context.row(r), ratings.time.empty() ? kNaN : ratings.time[r],
               residual};
  };
  // The history comes first, so that it is what remains of a repeated item.
  std::vector<Row> rows;
  for (Index r = extension_.history_start[position + 1]; r-- > extension_.history_start[position];) {
    rows.push_back(row_of(extension_.history, r, history_residual[r]));
  }
  const Index user = extension_.history_users[position];
  for (Index k = 0; user < data_.users.size && k < data_.users.ratings.size(user); ++k) {
    const Index r = data_.users.ratings.start[user] + k;
    const Ratings& fitted = data_.ratings;
    const double mean = fused_part(user, fitted.item[r], fitted.context.row(r));
    const FactorModel* stage = model_.factors.get();
    rows.push_back(
        row_of(fitted, r, stage ? (stage->residual[r] - mean) / stage->sd[r] : fitted.value[r] - mean));
  }

  const Index n_columns = data_.blocks_follow_context ? data_.ratings.context.cols : 0;
  const auto earlier_block = [&](const Row& a, const Row& b) {
    return std::lexicographical_compare(a.context, a.context + n_columns, b.context, b.context + n_columns);
  };
  const auto earlier = [&](const Row& a, const Row& b) {
    return earlier_block(a, b) || (!earlier_block(b, a) && a.item < b.item);
  };
  std::stable_sort(rows.begin(), rows.end(), earlier);
  rows.erase(
      std::unique(rows.begin(), rows.end(), [&](const Row& a, const Row& b) { return !earlier(a, b); }),
      rows.end());
  for (const Row& row : rows) {
    merged.item.push_back(row.item);
    merged.residual.push_back(row.residual);
  }
  for (Index begin = 0, end = 0; begin < count(rows); begin = end) {
    while (end < count(rows) && !earlier_block(rows[begin], rows[end])) ++end;
    Block block{&merged.item[begin], &merged.residual[begin], end - begin, rows[begin].context};
    block.shrinkage = model_.errors.links.make_definite(block.item, block.size).shrinkage;
    merged.blocks.push_back(block);
    for (Index k = 0; k < block.size && !data_.ratings.time.empty(); ++k) {
      double product = 0;
      const double diagonal =
          for_links(block, block.item[k], [&](Index l, double link) { product += link * block.residual[l]; });
      product += diagonal * block.residual[k];
      merged.time.push_back(rows[begin + k].time);
      merged.innovation.push_back(float(product / std::sqrt(diagonal * model_.errors.noise_variance)));
    }
  }
}

}  // namespace fuserec
