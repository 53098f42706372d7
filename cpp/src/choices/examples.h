// Held-out choices as examples for the rankers.
#pragma once

#include "choices/features.h"
#include "choices/hold_out.h"

namespace fuserec {

struct Examples {
  std::vector<Example> by_choices;
  std::vector<Example> by_content;  // The same question, as if nobody had chosen the items yet.
};

// `signals` must not have seen the targets. With times, a case gets the trend as it stood before its target.
Examples make_examples(const ItemSignals& signals, const std::vector<HeldOut>& cases, Index n_by_content,
                       Execution& execution);

}  // namespace fuserec
