#include "choices/hold_out.h"

namespace fuserec {
namespace {

constexpr Index kOneIn = 5;
constexpr Index kMostTargets = 16;  // Per user.
constexpr Index kMostLatest = 4;

// The users with two choices or more, in a random order.
std::vector<Index> draw_users(const Choices& choices, Index most, std::uint64_t seed) {
  std::vector<std::pair<std::uint64_t, Index>> order;
  for (Index user = 0; user < choices.n_users(); ++user) {
    if (choices.of(user).size > 1) order.emplace_back(scramble(seed, user, -1), user);
  }
  std::sort(order.begin(), order.end());
  std::vector<Index> users;
  for (Index k = 0; k < std::min(most, count(order)); ++k) users.push_back(order[k].second);
  return users;
}

}  // namespace

std::vector<HeldOut> hold_out(Choices& choices, Index n_cases, std::uint64_t seed) {
  const std::vector<Index> users = draw_users(choices, n_cases, seed);
  std::vector<Index> n_held(choices.n_users());
  std::vector<HeldOut> cases;
  for (const Index user : users) {
    const History history = choices.of(user);
    const Index most =
        choices.timed ? std::min(kMostLatest, (n_cases + count(users) / 2) / count(users)) : kMostTargets;
    const Index n = n_held[user] = std::clamp(history.size / kOneIn, 1, most);
    // The held choices are the last ones, so without times some random ones are first moved there.
    Choice* first = choices.all.data() + choices.start[user];
    for (Index size = history.size; size > history.size - n; --size) {
      if (choices.timed) {
        cases.push_back({user, {first, first + size - 1}, {first[size - 1]}});
      } else {
        std::swap(first[size - 1], first[scramble(seed, user, size) % size]);
      }
    }
    Choice* held = first + history.size - n;
    if (!choices.timed) cases.push_back({user, {first, held}, {held, held + n}});
  }

  Index kept = 0;
  for (Index user = 0, begin = 0; user < choices.n_users(); ++user) {
    const Index end = choices.start[user + 1];
    for (Index k = begin; k < end - n_held[user]; ++k) choices.all[kept++] = choices.all[k];
    begin = end;
    choices.start[user + 1] = kept;
  }
  choices.all.resize(kept);
  return cases;
}

}  // namespace fuserec
