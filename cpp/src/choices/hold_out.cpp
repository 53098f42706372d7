#include "choices/hold_out.h"

#include <array>
#include <utility>

namespace fuserec {
namespace {

constexpr Index kOneIn = 5;
constexpr Index kMostTargets = 16;  // Per user.
constexpr Index kMostLatest = 4;

std::uint64_t place_in_draw(std::uint64_t seed, Index user) { return scramble(seed, user, -1); }

// Of all shards' users with two choices or more, the first in a random order.
std::vector<Index> draw_users(const Choices& choices, Index most, std::uint64_t seed) {
  const auto first_of = [&](std::vector<Index> users) {
    const auto end = users.begin() + std::min(most, count(users));
    std::partial_sort(users.begin(), end, users.end(),
                      [&](Index a, Index b) { return place_in_draw(seed, a) < place_in_draw(seed, b); });
    users.erase(end, users.end());
    return users;
  };
  std::vector<Index> users;
  for (Index user = 0; user < choices.n_users(); ++user) {
    if (choices.of(user).size > 1) users.push_back(choices.shards->first_user + user);
  }
  return first_of(choices.shards->joined(first_of(std::move(users))));
}

// The cases of all shards, in the order of the draw.
std::vector<HeldOut> joined_cases(std::vector<HeldOut> cases, std::uint64_t seed, const Shards& shards) {
  if (shards.size == 1) return cases;
  std::vector<std::array<Index, 3>> shapes;
  std::vector<Choice> rows;
  for (const HeldOut& held : std::exchange(cases, {})) {
    shapes.push_back({held.user, count(held.history), count(held.targets)});
    for (const std::vector<Choice>* part : {&held.history, &held.targets})
      rows.insert(rows.end(), part->begin(), part->end());
  }
  rows = shards.joined(std::move(rows));
  const Choice* next = rows.data();
  for (const auto& [user, n_history, n_targets] : shards.joined(std::move(shapes))) {
    cases.push_back({user, {next, next + n_history}, {next + n_history, next + n_history + n_targets}});
    next += n_history + n_targets;
  }
  std::stable_sort(cases.begin(), cases.end(), [&](const HeldOut& a, const HeldOut& b) {
    return place_in_draw(seed, a.user) < place_in_draw(seed, b.user);
  });
  return cases;
}

}  // namespace

std::vector<HeldOut> hold_out(Choices& choices, Index n_cases, std::uint64_t seed) {
  const std::vector<Index> users = draw_users(choices, n_cases, seed);
  std::vector<Index> n_held(choices.n_users());
  std::vector<HeldOut> cases;
  for (const Index user : users) {
    const Index own = user - choices.shards->first_user;
    if (own < 0 || own >= choices.n_users()) continue;
    const History history = choices.of(own);
    const Index most =
        choices.timed ? std::min(kMostLatest, (n_cases + count(users) / 2) / count(users)) : kMostTargets;
    const Index n = n_held[own] = std::clamp(history.size / kOneIn, 1, most);
    // The held choices are the last ones, so without times some random ones are first moved there.
    Choice* first = choices.all.data() + choices.start[own];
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
  return joined_cases(std::move(cases), seed, *choices.shards);
}

}  // namespace fuserec
