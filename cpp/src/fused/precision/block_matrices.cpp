#include "fused/precision/block_matrices.h"

#include "data/limits.h"
#include "support/require.h"

namespace fuserec {

BlockMatrices::BlockMatrices(const Dataset& dataset)
    : data(&dataset), link_start(dataset.n_blocks() + 1, 0), value(dataset.size(), 1.0) {}

BlockMatrices::BlockMatrices(const Dataset& dataset, const PrecisionMatrices& matrices,
                             const std::vector<Index>& block_runs, Execution& execution)
    : data(&dataset), link_start(dataset.n_blocks() + 1, 0) {
  const std::vector<Index>&item = dataset.ratings.item, &block_start = dataset.block_start;
  const std::vector<PrecisionMatrices::Entry>& entries = matrices.entries;
  const Buckets rows(dataset.items.size, count(entries), [&](Index e) { return entries[e].item_a; });
  std::vector<Index> partner(entries.size());
  for (Index e = 0; e < count(entries); ++e) partner[e] = entries[e].item_b;

  const Index n_runs = count(block_runs) - 1;
  std::vector<std::vector<Link>> found(n_runs);
  PerThread<std::vector<Index>> rating_of(execution);  // Per item; stale values point outside the block.
  execution.for_each(entries.empty() ? 0 : n_runs, 1, [&](Index run, int thread) {
    std::vector<Index>& rating = rating_of[thread];
    rating.resize(dataset.items.size, -1);
    std::vector<Link> run_links;
    Index n_found = 0;
    for (Index block = block_runs[run]; block < block_runs[run + 1]; ++block) {
      const Index begin = block_start[block], end = block_start[block + 1], n_before = n_found;
      for (Index r = begin; r < end; ++r) rating[item[r]] = r;
      for (Index a = begin; a < end; ++a) {
        if (n_found + rows.size(item[a]) > count(run_links))
          run_links.resize(2 * n_found + rows.size(item[a]));
        for (Index e = rows.start[item[a]]; e < rows.start[item[a] + 1]; ++e) {
          run_links[n_found] = {a, rating[partner[e]], e};
          n_found += run_links[n_found].b >= begin;  // A thread meets its runs in rising order.
        }
      }
      link_start[block + 1] = n_found - n_before;
    }
    found[run].assign(run_links.begin(), run_links.begin() + n_found);
  });
  const Offset n_links = std::accumulate(link_start.begin(), link_start.end(), Offset(0));
  require(n_links <= limits::kPairs, n_links, " correlated pairs are more than the limit of ",
          limits::kPairs);
  std::partial_sum(link_start.begin(), link_start.end(), link_start.begin());

  links.resize(n_links);
  value.resize(dataset.size() + n_links);
  execution.for_each(n_runs, 1, [&](Index run, int) {
    for (Index r = block_start[block_runs[run]]; r < block_start[block_runs[run + 1]]; ++r) {
      value[r] = matrices.diagonal[item[r]];
    }
    Index k = link_start[block_runs[run]];
    for (const Link& link : found[run]) {
      value[slot_of(k)] = entries[link.entry].shared;
      links[k++] = link;
    }
  });
  auto link = links.begin();
  for (const PrecisionMatrices::Own& own : matrices.own) {
    if (own.rating_a == own.rating_b) {
      value[own.rating_a] = own.value;
      continue;
    }
    link = std::lower_bound(link, links.end(), own, [](const Link& at, const PrecisionMatrices::Own& wanted) {
      return std::tie(at.a, at.b) < std::tie(wanted.rating_a, wanted.rating_b);
    });
    value[slot_of(Index(link - links.begin()))] = own.value;
  }
}

void BlockMatrices::multiply(Index first_block, Index end_block, const double* in, double* out) const {
  for (Index r = data->block_start[first_block]; r < data->block_start[end_block]; ++r)
    out[r] = value[r] * in[r];
  const double* link_value = value.data() + slot_of(0);
  for (Index k = link_start[first_block]; k < link_start[end_block]; ++k) {
    const Link& link = links[k];
    out[link.a] += link_value[k] * in[link.b];
    out[link.b] += link_value[k] * in[link.a];
  }
}

double BlockMatrices::quadratic_form(const std::vector<double>& e) const {
  std::vector<double> product(e.size());
  multiply(0, data->n_blocks(), e.data(), product.data());
  return dot(e.data(), product.data(), count(e));
}

}  // namespace fuserec
