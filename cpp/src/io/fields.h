// The body of a model file: which fields are stored, under which names and in which order.
//
// A visit() that binds the members of its struct by position stops compiling when the struct gains or loses
// one. Then name the member here, and state what must hold of it in check_state.cpp or check_factors.cpp. Its
// default must suit the files that lack it. To rename, move or drop a field needs a new kFormatVersion.
#pragma once

#include "choices/choice_model.h"
#include "io/archive.h"
#include "model/state.h"

namespace fuserec::io {

#define FUSEREC_STORE_WHOLE(Struct, ...)                \
  template <class Stream>                               \
  void visit(Archive<Stream>& archive, Struct& whole) { \
    auto& [__VA_ARGS__] = whole;                        \
    archive(#__VA_ARGS__, __VA_ARGS__);                 \
  }

// What is derived on first use is not stored.
template <class Stream, class T>
void visit(Archive<Stream>&, Lazy<T>&) {}

FUSEREC_STORE_WHOLE(SparseMatrix, rows, cols, start, column, value)
FUSEREC_STORE_WHOLE(FeatureRows, values, described, sparse)

FUSEREC_STORE_WHOLE(FactorSide, interaction_features, feature_centre, feature_gain, mean, variance, embedding,
                    noise_scale, degree, least_degree, history_centre, history_gain, weights, prior_variance,
                    cold_weights, cold_variance, unknown_mean, unknown_variance, cold_shift, sparse_weights,
                    cold_sparse_weights, cold_sparse_variance, tail, tail_weights, unknown_tail,
                    design_square, row_cache)
FUSEREC_STORE_WHOLE(RatingScale, lowest, highest, centre, unit, middle, reach, rate, inflection,
                    variance_gain, gain_at, gains, bias)
FUSEREC_STORE_WHOLE(EffectTable, by_user, by_item, column, prior_variance, keys, mean, variance)
FUSEREC_STORE_WHOLE(Convergence, losses, loss, last_change, converged)
FUSEREC_STORE_WHOLE(FactorModel, rank, users, items, scale, noise, variance_share, cold_overlap,
                    anchors_variance, cold_gains, effects, residual, sd, convergence)

FUSEREC_STORE_WHOLE(TimeModel, mood_variance, mood_scale, drift_variance, drift_scale, absorbed)
FUSEREC_STORE_WHOLE(SoftLimits, low, low_margin, high, high_margin, slope, intercept, two_valued)
FUSEREC_STORE_WHOLE(Penalties, user_fusion, item_fusion, precision_fusion, sparsity, tau)

FUSEREC_STORE_WHOLE(Timeline, boundaries, counts)
FUSEREC_STORE_WHOLE(ItemSignals, counts, timeline, precision, transitions, taste, content, graded,
                    n_shortlisted)
FUSEREC_STORE_WHOLE(ChoiceRanker, input, output)

#undef FUSEREC_STORE_WHOLE

template <class Stream>
void visit(Archive<Stream>& archive, Ratings& ratings) {
  archive(FUSEREC_NAMED(ratings.user, ratings.item, ratings.value, ratings.context));
  archive.unchecked(FUSEREC_NAMED(ratings.time));
}

template <class Stream>
void visit(Archive<Stream>& archive, Events& events) {
  archive(FUSEREC_NAMED(events.user, events.item, events.count));
  archive.unchecked(FUSEREC_NAMED(events.time));
}

template <class Stream>
void visit(Archive<Stream>& archive, Content& c) {
  archive(FUSEREC_NAMED(c.words, c.neighbours, c.postings, c.unchosen, c.bin_weights));
}

template <class Stream>
void visit(Archive<Stream>& archive, ChoiceModel& model) {
  auto& [signals, ranker, content_ranker, derived_trend, scratch] = model;
  archive(FUSEREC_NAMED(signals, ranker, content_ranker));
}

template <class Stream>
void visit(Archive<Stream>& archive, FeatureScaling& scaling) {
  auto& [has_constant, mean, centre, scale] = scaling;
  archive(FUSEREC_NAMED(has_constant, mean, centre));
  archive.unchecked(FUSEREC_NAMED(scale));
}

template <class Stream>
void visit(Archive<Stream>& archive, Side& side) {
  auto& [size, scaling, features, sparse_group_end, derived_ratings, derived_rated] = side;
  archive(FUSEREC_NAMED(size, scaling, features, sparse_group_end));
}

template <class Stream>
void visit(Archive<Stream>& archive, Dataset& data) {
  auto& [ratings, centre, scale, users, items, context_levels, block_start, blocks_follow_context, lowest,
         highest, discrete, events, item_words, derived_mean_value, derived_typical_count] = data;
  archive(FUSEREC_NAMED(ratings, centre, scale, users, items, context_levels, block_start,
                        blocks_follow_context, lowest, highest, discrete, events, item_words));
}

template <class Stream>
void visit(Archive<Stream>& archive, FusedModel& fused) {
  auto& [coefficients, derived_populations] = fused;
  archive(FUSEREC_NAMED(coefficients));
}

template <class Stream>
void visit(Archive<Stream>& archive, PrecisionMatrices& matrices) {
  using Entry = PrecisionMatrices::Entry;
  using Own = PrecisionMatrices::Own;
  auto& [diagonal, entries, own] = matrices;
  archive(FUSEREC_NAMED(diagonal));
  archive.column("entries.item_a", entries, &Entry::item_a);
  archive.column("entries.item_b", entries, &Entry::item_b);
  archive.column("entries.n_raters", entries, &Entry::n_raters);
  archive.column("entries.shared", entries, &Entry::shared);
  archive.column("own.rating_a", own, &Own::rating_a);
  archive.column("own.rating_b", own, &Own::rating_b);
  archive.column("own.value", own, &Own::value);
}

template <class Stream>
void visit(Archive<Stream>& archive, ErrorModel& errors) {
  auto& [precision, residual, noise_variance, new_item_precision, tested, max_pairs, derived_links] = errors;
  archive(FUSEREC_NAMED(precision, residual, noise_variance, new_item_precision, tested, max_pairs));
}

// All but the times of the phases, so that the same fit gives the same bytes.
template <class Stream>
void visit(Archive<Stream>& archive, Summary& s) {
  archive.unchecked(FUSEREC_NAMED(s.status, s.has_fused_model, s.n_sweeps, s.objective, s.optimality,
                                  s.n_iter, s.history, s.penalties, s.ceiling, s.precision_prior,
                                  s.pooled_variance, s.n_factors, s.variance_bound_reached,
                                  s.n_correlated_items, s.n_linked_pairs));
}

template <class Stream>
void visit(Archive<Stream>& archive, ModelState& m) {
  archive(FUSEREC_NAMED(m.data, m.factors, m.fused, m.errors, m.time, m.innovation, m.std_scale, m.summary,
                        m.soft_limits));
  archive.unchecked(FUSEREC_NAMED(m.lowest, m.highest));
  std::shared_ptr<const ChoiceModel> choices = m.choices.share([] { return nullptr; });
  archive(FUSEREC_NAMED(m.effort, m.seed, choices, m.batches));
  m.choices.share([&] { return choices; });
}

}  // namespace fuserec::io
