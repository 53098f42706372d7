// The default lists. An item's score is
//
//   log P(the user chooses it next) + log P(they rate it above the average rating),
//
// from the choice model and from the rating model. Without ratings there is only the first term.
#pragma once

#include "choices/user_signals.h"
#include "recommend/request.h"

namespace fuserec {

// The choice model's view of the items in one call.
class RequestedItems {
 public:
  RequestedItems(const ModelState& model, const Extension& extension, double time, Execution& execution);
  ItemView view() const {
    return {choices.signals, earlier_trend_ ? *earlier_trend_ : choices.trend, added_};
  }

  const ChoiceModel& choices;

 private:
  ItemContent added_;
  std::optional<Trend> earlier_trend_;
};

// One per thread.
class ChoiceLists {
 public:
  ChoiceLists(const Request& request, const RequestedItems& items);
  const std::vector<Pick>& list(Index user);

 private:
  void gather_candidates(Index n_picks);
  void pick_best(Index n_picks);
  void diversify();
  std::vector<Index> picked_items() const;

  const Request& request_;
  const ChoiceModel& choices_;
  UserSignals signals_;
  QueryUser user_;
  std::vector<Index> items_;
  std::vector<Pick> picks_;
};

}  // namespace fuserec
