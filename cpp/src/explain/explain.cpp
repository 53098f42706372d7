// Model::explain.
#include "explain/taste_sources.h"
#include "recommend/request.h"
#include "support/require.h"

namespace fuserec {
namespace {

using Kind = Reason::Kind;

// Gathers the reasons for one prediction. A stage adds to what another has said of the same thing.
class Reasons {
 public:
  Reasons(const ModelState& model, const Predictor& predictor, Index user, const Query& query)
      : model_(model),
        data_(*model.data),
        predictor_(predictor),
        user_(user),
        query_(query),
        ratings_(ratings_of(data_, predictor.extension(), user)) {
    predictor.view(user, !std::isnan(query.time), view_);
  }

  std::vector<Reason> gather() {
    add(Kind::baseline, -1, kNaN, 0);
    if (predictor_.factors()) add_factor_stage();
    if (predictor_.fused_mean()) add_fused_model();
    add_correlation();
    const Parts parts = predictor_.predict(view_, query_);
    add(Kind::time, -1, kNaN, parts.time);

    std::vector<Reason> reasons;
    for (const auto& [key, reason] : found_) {
      if (reason.contribution != 0 || reason.kind == Kind::baseline) reasons.push_back(reason);
    }
    // Near an end of the scale, all the terms that lead there from the baseline count for less.
    const double baseline = reasons[0].contribution / data_.scale,
                 limited = model_.soft_limits(parts.total());
    if (limited != parts.total() && baseline != parts.total()) {
      for (Index k = 1; k < count(reasons); ++k)
        reasons[k].contribution *= (limited - baseline) / (parts.total() - baseline);
    }
    reasons[0].contribution += data_.centre;
    return reasons;
  }

 private:
  void add(Kind kind, Index index, double value, double amount) {
    found_.try_emplace({kind, index}, Reason{kind, index, value, 0}).first->second.contribution +=
        data_.scale * amount;
  }

  // `amounts` has an entry per column of the partner's FeatureRows.
  void add_features(Index term, const std::vector<double>& amounts) {
    const FeatureScaling& scaling = (term == kUserTerm ? data_.items : data_.users).scaling;
    const Extension& added = predictor_.extension();
    const double* features = term == kUserTerm ? Extension::features(data_.items, added.items, query_.item)
                                               : Extension::features(data_.users, added.users, user_);
    for (Index f = 0, c = scaling.first_feature(); c < count(amounts); ++f, ++c) {
      add(term == kUserTerm ? Kind::item_feature : Kind::user_feature, f,
          scaling.centre[f] + scaling.scale[f] * features[c], amounts[c]);
    }
  }

  // The value is the mean of the user's ratings of the item.
  void add_rated_item(Kind kind, Index item, double amount) {
    const auto [first, last] =
        std::equal_range(ratings_.begin(), ratings_.end(), Rated{item, nullptr, 0},
                         [](const Rated& a, const Rated& b) { return a.item < b.item; });
    double mean = 0;
    for (auto rating = first; rating != last; ++rating) mean += rating->value / double(last - first);
    add(kind, item, data_.centre + data_.scale * mean, amount);
  }

  void add_factor_stage() {
    const FactorTerms terms = predictor_.factors()->terms(user_, query_.item, query_.context);
    add(Kind::baseline, -1, kNaN, terms.level);
    add(Kind::user_offset, -1, kNaN, terms.user_offset);
    add(Kind::item_offset, -1, kNaN, terms.item_offset);
    add(Kind::same_item, -1, kNaN, terms.same_pair);
    add_features(kUserTerm, terms.item_features);
    add_features(kItemTerm, terms.user_features);
    for (Index c = 0; c < count(terms.context); ++c) {
      add(Kind::context, c, query_.context ? query_.context[c] : -1, terms.context[c]);
    }
    add(Kind::other_taste, -1, kNaN, terms.taste);
    const std::vector<double> sources = taste_sources(model_, predictor_, user_, query_.item, ratings_);
    for (Index l = 0; l < count(sources); ++l) {
      add_rated_item(Kind::similar_item, ratings_[l].item, sources[l]);
      add(Kind::other_taste, -1, kNaN, -sources[l]);
    }
  }

  void add_fused_model() {
    for (const Index term : {kUserTerm, kItemTerm}) add_fused_term(term);
    for (Index c = 0; query_.context && c < count(data_.context_levels); ++c) {
      add(Kind::context, c, query_.context[c],
          predictor_.fused_mean()->context_effect(user_, query_.item, c, query_.context[c]));
    }
  }

  void add_fused_term(Index term) {
    const FusedMean& mean = *predictor_.fused_mean();
    const bool by_user = term == kUserTerm;
    const double* coefficients = mean.coefficients(term, by_user ? user_ : query_.item);
    const double* features = mean.features(term, by_user ? query_.item : user_);
    std::vector<double> amounts(model_.fused->coefficients[term].cols);
    for (Index c = 0; c < count(amounts); ++c) amounts[c] = coefficients[c] * features[c];
    add_features(term, amounts);
    if (!(by_user ? data_.items : data_.users).scaling.has_constant) return;
    const double usual = model_.fused->populations[term].mean[0];
    add(Kind::baseline, -1, kNaN, usual);
    add(by_user ? Kind::user_offset : Kind::item_offset, -1, kNaN, amounts[0] - usual);
  }

  void add_correlation() {
    const Block block = predictor_.block_for(view_, query_.context);
    const double precision = predictor_.for_links(block, query_.item, [](Index, double) {});
    const double gain = -predictor_.noise_sd(user_, query_.item) / precision;
    predictor_.for_links(block, query_.item, [&](Index k, double link) {
      add_rated_item(Kind::linked_item, block.item[k], gain * link * block.residual[k]);
    });
  }

  const ModelState& model_;
  const Dataset& data_;
  const Predictor& predictor_;
  const Index user_;
  const Query query_;
  const std::vector<Rated> ratings_;
  UserView view_;
  std::map<std::pair<Kind, Index>, Reason> found_;
};

}  // namespace

std::vector<Reason> Model::explain(Index user, Index item, const Occasion& occasion,
                                   const Additions& additions) const {
  Execution execution(Runtime{1, {}});
  const Predictor predictor(*state_, additions, execution);
  require(user >= -1 && user < predictor.n_users(), "user index ", user, " is out of range");
  require(item >= -1 && item < predictor.n_items(), "item index ", item, " is out of range");
  const std::vector<Index> levels = known_levels(*state_, occasion);
  const Query query{item_row(predictor, item), levels.empty() ? nullptr : levels.data(), occasion.time};
  return Reasons(*state_, predictor, user_row(predictor, user), query).gather();
}

}  // namespace fuserec
