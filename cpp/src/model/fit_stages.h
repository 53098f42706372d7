#pragma once

#include "links/fit_links.h"
#include "model/state.h"

namespace fuserec {

// Completes a model that has its data, and perhaps its factor stage already. `warm` may be null.
void fit_stages(ModelState& model, const Options& options, const ModelState* warm, Execution& execution,
                const KeptLinks& kept = {});

bool wants_fused_model(const Options& options);
FactorOptions factor_options_of(const Options& options);

// The caller's runtime, on one thread if the data is small.
Runtime runtime_for(const Dataset& data, const Options& options);

}  // namespace fuserec
