// Model::item_graph.
#include <cmath>

#include "fuserec/model.h"
#include "links/link_tests.h"
#include "model/state.h"
#include "support/require.h"

namespace fuserec {

// The tests of all pairs. They need leave-one-out residuals, so a model without factors fits some for them.
struct LinkEvidence {
  LinkEvidence(const ModelState& model, Execution& execution) {
    const Dataset& data = *model.data;
    const std::shared_ptr<const FactorModel> factors =
        model.factors ? model.factors
                      : std::make_shared<const FactorModel>(fit_factors(data, {}, nullptr, execution));
    tests = test_links(*factors, PairSample(*factors, data, model.errors.max_pairs, execution), 1,
                       Null::background, execution);
  }

  std::vector<LinkTest> tests;
};

namespace {

struct Link {
  Index item_a, item_b, n_users;
  double partial_correlation, std_error, q_value;
};

// An entry that the fused model chose. A test of the other sign is no support for it.
Link with_evidence(const PrecisionMatrices& precision, const PrecisionMatrices::Entry& entry,
                   const std::vector<LinkTest>& tests) {
  const double unit = std::sqrt(precision.diagonal[entry.item_a] * precision.diagonal[entry.item_b]);
  Link link{entry.item_a,
            entry.item_b,
            entry.n_raters,
            -entry.shared / unit,
            1 / std::sqrt(std::max(entry.n_raters, 1)),
            1};
  const LinkTest wanted{entry.item_a, entry.item_b, 0, 0, 0, 0, 0};
  const auto test = std::lower_bound(tests.begin(), tests.end(), wanted);
  if (test == tests.end() || wanted < *test) return link;
  link.std_error = test->std_error;
  if (test->correlation * link.partial_correlation > 0) link.q_value = test->q_value;
  return link;
}

}  // namespace

ItemGraph Model::item_graph(double fdr, const Runtime& runtime) const {
  require_ratings(*state_->data, "the item graph");
  require(fdr >= 0 && fdr <= 1, "fdr must be from 0 to 1, not ", fdr);
  const ErrorModel& errors = state_->errors;
  if (!errors.tested && errors.precision.entries.empty()) return {};
  Execution execution(runtime);
  const std::vector<LinkTest>& tests = state_->link_evidence.get(*state_, execution).tests;
  std::vector<Link> links;
  const auto offer = [&](const Link& link) {
    if (link.q_value <= fdr) links.push_back(link);
  };
  if (errors.tested) {
    for (const LinkTest& t : tests)
      offer({t.item_a, t.item_b, t.n_users, t.correlation, t.std_error, t.q_value});
  } else {
    for (const PrecisionMatrices::Entry& entry : errors.precision.entries) {
      if (entry.shared != 0) offer(with_evidence(errors.precision, entry, tests));
    }
  }
  const auto strength = [](const Link& link) { return square(link.partial_correlation) * link.n_users; };
  std::stable_sort(links.begin(), links.end(),
                   [&](const Link& a, const Link& b) { return strength(a) > strength(b); });
  ItemGraph graph;
  for (const Link& link : links) {
    graph.item_a.push_back(link.item_a);
    graph.item_b.push_back(link.item_b);
    graph.partial_correlation.push_back(link.partial_correlation);
    graph.n_users.push_back(link.n_users);
    graph.std_error.push_back(link.std_error);
    graph.q_value.push_back(link.q_value);
  }
  return graph;
}

}  // namespace fuserec
