// Format version 1 has no names, only values in the order that this file lists. That order never changes.
//
//   a number      its own bytes, little-endian     a bool        a byte, 0 or 1
//   a list, text  an 8-byte count, the entries     an optional   a bool, and the value if it is true
#include "io/version1.h"

#include "io/archive.h"

namespace fuserec::io {
namespace {

class Version1 {
 public:
  explicit Version1(Reader& reader) : reader_(reader) {}

  template <class... Fields>
  void operator()(Fields&... fields) {
    (read(fields), ...);
  }

 private:
  template <class... Fields>
  void unchecked(Fields&... fields) {
    finite_only_ = false;
    (*this)(fields...);
    finite_only_ = true;
  }

  template <class T>
  void numbers(T* values, std::size_t n) {
    reader_.transfer(values, n * sizeof(T));
    if constexpr (std::is_floating_point_v<T>) {
      if (finite_only_) require_finite(values, n);
    }
  }

  template <class T, class = std::enable_if_t<std::is_arithmetic_v<T> || std::is_enum_v<T>>>
  void read(T& value) {
    numbers(&value, 1);
  }

  bool flag() {
    std::uint8_t byte = 0;
    read(byte);
    require(byte <= 1, "a flag is neither 0 nor 1");
    return byte == 1;
  }
  void read(bool& value) { value = flag(); }

  // No entry takes less than a quarter of its size in memory, which bounds the room that a count can ask for.
  template <class List>
  void list(List& entries) {
    using T = typename List::value_type;
    std::uint64_t n = 0;
    read(n);
    require(n <= reader_.left() / (std::is_arithmetic_v<T> ? sizeof(T) : sizeof(T) / 4),
            "a list is longer than the file");
    entries.resize(n);
    if constexpr (std::is_arithmetic_v<T>) {
      numbers(entries.data(), n);
    } else {
      for (T& entry : entries) read(entry);
    }
  }
  void read(std::string& text) { list(text); }
  template <class T>
  void read(std::vector<T>& entries) {
    list(entries);
  }
  template <class T>
  void read(Grid<T>& grid) {
    (*this)(grid.rows, grid.cols, grid.values);
    require_whole(grid);
  }
  void read(std::optional<double>& value) {
    if (flag()) read(value.emplace());
  }
  template <class T>
  void read(std::shared_ptr<const T>& pointer) {
    if (!flag()) return;
    const auto value = std::make_shared<T>();
    read(*value);
    pointer = value;
  }

  void read(Side& s) {
    (*this)(s.size, s.scaling.has_constant, s.scaling.mean, s.scaling.centre);
    unchecked(s.scaling.scale);
    (*this)(s.features.values, s.features.described);
  }
  void read(Dataset& d) {
    (*this)(d.ratings.user, d.ratings.item, d.ratings.value, d.ratings.context);
    unchecked(d.ratings.time);
    (*this)(d.centre, d.scale, d.users, d.items, d.context_levels, d.block_start, d.blocks_follow_context,
            d.lowest, d.highest, d.discrete);
  }
  void read(FactorSide& s) {
    (*this)(s.interaction_features, s.feature_centre, s.feature_gain, s.mean, s.variance, s.embedding,
            s.noise_scale, s.degree, s.least_degree, s.history_centre, s.history_gain, s.weights,
            s.prior_variance, s.cold_weights, s.cold_variance, s.unknown_mean, s.unknown_variance,
            s.cold_shift, s.design_square);
  }
  void read(RatingScale& s) {
    (*this)(s.lowest, s.highest, s.centre, s.unit, s.middle, s.reach, s.rate, s.inflection, s.variance_gain);
  }
  void read(EffectTable& t) {
    (*this)(t.by_user, t.by_item, t.column, t.prior_variance, t.keys, t.mean, t.variance);
  }
  void read(FactorModel& f) {
    (*this)(f.rank, f.users, f.items, f.scale, f.noise, f.variance_share, f.cold_overlap, f.effects,
            f.residual, f.sd);
  }
  void read(PrecisionMatrices::Entry& e) { (*this)(e.item_a, e.item_b, e.n_raters, e.shared); }
  void read(PrecisionMatrices::Own& o) { (*this)(o.rating_a, o.rating_b, o.value); }
  void read(Penalties& p) { (*this)(p.user_fusion, p.item_fusion, p.precision_fusion, p.sparsity, p.tau); }
  void read(ModelState& m) {
    ErrorModel& e = m.errors;
    Summary& s = m.summary;
    (*this)(m.data, m.factors, m.fused.emplace().coefficients, e.precision.diagonal, e.precision.entries,
            e.precision.own, e.residual, e.noise_variance, e.new_item_precision, m.time.mood_variance,
            m.time.mood_scale, m.time.drift_variance, m.time.drift_scale, m.innovation, m.std_scale);
    unchecked(s.status, s.objective, s.optimality, s.n_iter, s.history, s.penalties, s.ceiling,
              s.precision_prior, s.pooled_variance, s.n_factors, s.variance_bound_reached,
              s.n_correlated_items, m.lowest, m.highest);
  }

  Reader& reader_;
  bool finite_only_ = true;
};

}  // namespace

void read_version1(Reader& reader, Body& body) {
  Version1{reader}(body.metadata, body.users, body.items, *body.model);
}

}  // namespace fuserec::io
