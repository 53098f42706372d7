// One run: a fit, and the calls that a service would make on it.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "fuserec/options.h"
#include "workload.h"

namespace fuserec::bench {

// Named numbers, in the order in which they are shown. A name ends in its unit.
using Figures = std::vector<std::pair<std::string, double>>;

Figures measure(const Workload& work, const Options& options, bool fit_only);

}  // namespace fuserec::bench
