// The body of a model file: which fields are stored, in which order.
//
// A visit() that binds the members of its struct by position stops compiling when the struct gains or
// loses one. Then name the member here, and state what must hold of it in check_state.cpp or
// check_factors.cpp. Any change to what is stored needs a new kFormatVersion, and a way to read the old one.
#pragma once

#include "io/archive.h"
#include "model/state.h"

namespace fuserec::io {

#define FUSEREC_STORE_WHOLE(Struct, ...)                \
  template <class Stream>                               \
  void visit(Archive<Stream>& archive, Struct& whole) { \
    auto& [__VA_ARGS__] = whole;                        \
    archive(__VA_ARGS__);                               \
  }

// What is derived on first use is not stored.
template <class Stream, class T>
void visit(Archive<Stream>&, Lazy<T>&) {}

FUSEREC_STORE_WHOLE(FeatureRows, values, described)

FUSEREC_STORE_WHOLE(FactorSide, interaction_features, feature_centre, feature_gain, mean, variance, embedding,
                    noise_scale, degree, least_degree, history_centre, history_gain, weights, prior_variance,
                    cold_weights, cold_variance, unknown_mean, unknown_variance, cold_shift, design_square,
                    row_cache)
FUSEREC_STORE_WHOLE(RatingScale, lowest, highest, centre, unit, middle, reach, rate, inflection,
                    variance_gain)
FUSEREC_STORE_WHOLE(EffectTable, by_user, by_item, column, prior_variance, keys, mean, variance)
FUSEREC_STORE_WHOLE(FactorModel, rank, users, items, scale, noise, variance_share, cold_overlap, effects,
                    residual, sd)

FUSEREC_STORE_WHOLE(PrecisionMatrices::Entry, item_a, item_b, n_raters, shared)
FUSEREC_STORE_WHOLE(PrecisionMatrices::Own, rating_a, rating_b, value)
FUSEREC_STORE_WHOLE(PrecisionMatrices, diagonal, entries, own)
FUSEREC_STORE_WHOLE(FusedState, coefficients, precision)

FUSEREC_STORE_WHOLE(TimeModel, mood_variance, mood_scale, drift_variance, drift_scale)
FUSEREC_STORE_WHOLE(Penalties, user_fusion, item_fusion, precision_fusion, sparsity, tau)

#undef FUSEREC_STORE_WHOLE

template <class Stream>
void visit(Archive<Stream>& archive, Ratings& ratings) {
  archive(ratings.user, ratings.item, ratings.value, ratings.context);
  archive.unchecked(ratings.time);
}

template <class Stream>
void visit(Archive<Stream>& archive, FeatureScaling& scaling) {
  auto& [has_constant, mean, centre, scale] = scaling;
  archive(has_constant, mean, centre);
  archive.unchecked(scale);
}

template <class Stream>
void visit(Archive<Stream>& archive, Side& side) {
  auto& [size, scaling, features, derived_ratings, derived_rated] = side;
  archive(size, scaling, features);
}

template <class Stream>
void visit(Archive<Stream>& archive, Dataset& data) {
  auto& [ratings, centre, scale, users, items, context_levels, block_start, blocks_follow_context, lowest,
         highest, discrete] = data;
  archive(ratings, centre, scale, users, items, context_levels, block_start, blocks_follow_context, lowest,
          highest, discrete);
}

// All but the times of the phases, so that the same fit gives the same bytes.
template <class Stream>
void visit(Archive<Stream>& archive, Summary& s) {
  archive.unchecked(s.status, s.objective, s.optimality, s.n_iter, s.history, s.penalties, s.ceiling,
                    s.precision_prior, s.pooled_variance, s.n_factors, s.variance_bound_reached,
                    s.n_correlated_items);
}

// All but what index() derives, and the caches for warm starts.
template <class Stream>
void visit(Archive<Stream>& archive, ModelState& m) {
  archive(m.data, m.factors, m.fused, m.residual, m.noise_variance, m.new_item_precision, m.time,
          m.innovation, m.std_scale, m.summary);
  archive.unchecked(m.lowest, m.highest);
}

}  // namespace fuserec::io
