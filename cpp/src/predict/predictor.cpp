#include "predict/predictor.h"

#include "predict/extend.h"

namespace fuserec {

Predictor::Predictor(const ModelState& model, const Additions& additions, Execution& execution)
    : model_(model),
      data_(*model.data),
      extension_((require_ratings(data_, "predicting or explaining a rating"), extend(data_, additions))) {
  if (model.fused) fused_mean_.emplace(model, extension_, execution);
  if (model.factors) factors_.emplace(*model.factors, data_, extension_, execution);
  if (!extension_.history_users.empty()) fold_in_history(execution);
}

const Index* Predictor::known_context(const Grid<Index>& context, Index row,
                                      std::vector<Index>& buffer) const {
  if (context.cols == 0) return nullptr;
  buffer.resize(context.cols);
  for (Index c = 0; c < context.cols; ++c)
    buffer[c] = context(row, c) < data_.context_levels[c] ? context(row, c) : -1;
  return buffer.data();
}

void Predictor::view(Index user, bool with_time, UserView& out) const {
  out.user = user;
  out.blocks.clear();
  out.time.reset();
  with_time = with_time && !data_.ratings.time.empty();
  if (const Index position = extension_.find_history(user); position >= 0) {
    const Merged& merged = merged_[position];
    out.blocks = merged.blocks;
    if (with_time)
      out.time.emplace(model_.time, merged.time.data(), merged.innovation.data(), count(merged.time));
    return;
  }
  if (user >= data_.users.size) return;
  const Index first = data_.users.ratings.start[user], end = data_.users.ratings.start[user + 1];
  if (with_time)
    out.time.emplace(model_.time, data_.ratings.time.data() + first, model_.innovation.data() + first,
                     end - first);
  const bool one_block_each = data_.n_blocks() == count(data_.users.rated);
  for (Index r = first, next; r < end; r = next) {
    next = one_block_each ? end : *std::upper_bound(data_.block_start.begin(), data_.block_start.end(), r);
    out.blocks.push_back(
        {&data_.ratings.item[r], &model_.errors.residual[r], next - r, data_.ratings.context.row(r), r, 1});
  }
}

Block Predictor::block_for(const UserView& user, const Index* context) const {
  for (const Block& block : user.blocks) {
    bool matches = true;
    for (Index c = 0; data_.blocks_follow_context && c < data_.ratings.context.cols; ++c) {
      matches = matches && block.context[c] == (context ? context[c] : -1);
    }
    if (matches) return block;
  }
  return {};
}

Index Predictor::rating_in(const Block& block, Index item) {
  if (block.first_rating < 0) return -1;
  const Index* found = std::lower_bound(block.item, block.item + block.size, item);
  return found != block.item + block.size && *found == item ? block.first_rating + Index(found - block.item)
                                                            : -1;
}

double Predictor::noise_sd(Index user, Index item) const {
  return factors_ ? factors_->user_noise_scale(user) * factors_->item_noise_scale(item) : 1;
}

Parts Predictor::predict(const UserView& user, const Query& query) const {
  Parts parts;
  double base_variance = 1;
  if (factors_ && query.with_variance) {
    const FactorPredictor::Moments moments = factors_->predict(user.user, query.item, query.context);
    parts.factors = moments.mean;
    base_variance = moments.variance;
  } else if (factors_) {
    parts.factors = factors_->mean(user.user, query.item, query.context);
  }
  parts.fused = fused_part(user.user, query.item, query.context);

  const Block block = query.conditional ? block_for(user, query.context) : Block();
  double linked_sum = 0;
  const double precision =
      for_links(block, query.item, [&](Index k, double link) { linked_sum -= link * block.residual[k]; });
  if (linked_sum != 0) parts.correlation = noise_sd(user.user, query.item) * linked_sum / precision;
  const double noise = model_.errors.noise_variance / precision;
  // The factor stage has learned each item's noise already, and a second estimate only blurs it.
  parts.variance = factors_ ? base_variance : noise;

  if (query.conditional && user.time && !std::isnan(query.time)) {
    const TimeSmoother::Effect effect = user.time->at(query.time);
    parts.time = noise_sd(user.user, query.item) * std::sqrt(noise) * effect.mean;
    parts.variance *= effect.variance_ratio;
  }
  if (!factors_ && query.with_variance)
    parts.variance += fused_mean_->unrated_variance(user.user, query.item);
  return parts;
}

double Predictor::rating(const Parts& parts, bool clip) const {
  const double rating = data_.centre + data_.scale * model_.soft_limits(parts.total());
  return clip ? std::min(std::max(rating, model_.lowest), model_.highest) : rating;
}

}  // namespace fuserec
