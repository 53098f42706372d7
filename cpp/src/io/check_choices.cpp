#include "choices/features.h"
#include "io/check.h"

namespace fuserec::io {
namespace {

void check_matrix(const SparseMatrix& matrix, Offset rows, Offset cols, const char* name) {
  check_sparse(matrix, name);
  require(matrix.rows == rows && matrix.cols == cols, name, " is ", matrix.rows, " x ", matrix.cols,
          " instead of ", rows, " x ", cols);
}

void check_timeline(const Timeline& timeline, Index n_items) {
  require(timeline.boundaries.size() < 256 &&
              std::is_sorted(timeline.boundaries.begin(), timeline.boundaries.end()),
          "the periods are out of order");
  check_matrix(timeline.counts, count(timeline.boundaries) + 1, n_items, "the timeline");
  require_all(timeline.counts.value, [](float n) { return n >= 0 && n < 1e10f; }, "counts of the timeline");
}

void check_content(const Content& content, const Dataset& data) {
  const Index n_items = data.items.size;
  const bool of_bins = data.item_words.cols == 0;
  const Offset n_bins = of_bins ? Offset(kBinsPerFeature) * count(data.items.scaling.mean) : 0;
  require_not_negative(content.bin_weights, n_bins, "weights of bins");
  const Offset n_words = of_bins ? n_bins : data.item_words.cols;
  check_matrix(content.words, n_items, n_words, "the matrix of words");
  check_matrix(content.postings, n_words, n_items, "the index of words");
  for (const SparseMatrix* matrix : {&content.neighbours, &content.unchosen})
    check_matrix(*matrix, n_items, n_items, "the matrix of neighbours");
  for (const SparseMatrix* matrix :
       {&content.words, &content.postings, &content.neighbours, &content.unchosen})
    require_all(matrix->value, [](float x) { return x >= 0 && x < 2; }, "cosines of the content");
}

}  // namespace

void check_choices(const ChoiceModel& model, const Dataset& data) {
  const ItemSignals& signals = model.signals;
  const Index n_items = data.items.size;
  require_not_negative(signals.counts, n_items, "counts of choices");
  check_timeline(signals.timeline, n_items);
  check_matrix(signals.precision, n_items, n_items, "the precision of choices");
  const Index n_timed = data.timed() ? n_items : 0;
  check_matrix(signals.transitions, n_timed, n_timed, "the matrix of transitions");
  require_shape(signals.taste, n_items, whole_lines(std::min(signals.taste.cols, 1024)), "tastes");
  // Sums of these must stay finite, as they are sorted.
  for (const auto* values : {&signals.precision.value, &signals.transitions.value, &signals.taste.values})
    require_all(*values, [](float x) { return std::abs(x) < 1e6f; }, "weights of the signals");
  check_content(signals.content, data);
  require(signals.n_shortlisted > 0, "the shortlist is empty");
  for (const ChoiceRanker* ranker : {&model.ranker, &model.content_ranker}) {
    require_shape(ranker->input, count(prior_weights(signals, Basis::choices)), ChoiceRanker::kUnits,
                  "weights of a ranker");
    require_size(ranker->output, ChoiceRanker::kUnits, "units of a ranker");
  }
}

}  // namespace fuserec::io
