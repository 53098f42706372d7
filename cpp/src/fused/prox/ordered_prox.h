// The proximal map of a penalty that is linear in the sorted values:
//
//   minimise  sum_i w_i/2 (v_i - a_i)^2 + sum_r slope_r v_(r),     v_(0) <= v_(1) <= ...,  slopes rising.
//
// All-pairs fusion is one: t sum_{i<k} |v_i - v_k| has slope_r = t (2r + 1 - n). With equal weights the
// answer has the order of a, and one pass of pool-adjacent-violators finds it. With unequal weights, which
// let each value take a step that suits its own curvature, the order is unknown, so two moves alternate:
//
//   pool   the best values in the present order. A run [b, e) sits at (sum w a - sum slope) / sum w.
//   split  A run at level c holds if, with its members sorted by the force w (a - c), no leading part has
//          less force than slope. If it fails, its members are set free in that order.
//
// Each round lowers the objective, and the last one proves optimality. Members of a run are exactly equal.
// From the runs of a nearby problem, two or three rounds are typical.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "support/numeric.h"

namespace fuserec {

class OrderedProx {
 public:
  struct Member {
    double weight;
    double weighted_target;  // w a
    double force;
    Index id;
  };
  struct Run {
    Index begin, end;
    double weight, weighted_target;
    double level;
    bool holds;
  };

  // Add the members in the order of a guess, saying which of them the guess ties to the one before.
  void clear() {
    members_.clear();
    runs_.clear();
  }
  void add(Index id, double weight, double weighted_target, bool tied) {
    const Index at = count(members_);
    members_.push_back({weight, weighted_target, 0, id});
    if (!tied || at == 0) runs_.push_back({at, at, 0, 0, 0, false});
    Run& run = runs_.back();
    ++run.end;
    run.weight += weight;
    run.weighted_target += weighted_target;
  }

  // slope_sum(r) is the sum of the first r slopes, up to a constant.
  template <class SlopeSum>
  void solve(const SlopeSum& slope_sum) {
    constexpr int kMostRounds = 500;  // Only rounding could get here, and every round ends feasible.
    pool(slope_sum);
    for (int round = 0; round < kMostRounds && split(slope_sum); ++round) pool(slope_sum);
  }

  // The answer: runs of rising level over members().
  const std::vector<Run>& runs() const { return runs_; }
  const std::vector<Member>& members() const { return members_; }

 private:
  template <class SlopeSum>
  void pool(const SlopeSum& slope_sum) {
    std::size_t kept = 0;
    for (Run run : runs_) {
      const double end_sum = slope_sum(run.end);
      run.level = (run.weighted_target - (end_sum - slope_sum(run.begin))) / run.weight;
      while (kept > 0 && runs_[kept - 1].level >= run.level) {
        const Run& below = runs_[--kept];
        run = {below.begin, run.end, below.weight + run.weight, below.weighted_target + run.weighted_target,
               0,           false};
        run.level = (run.weighted_target - (end_sum - slope_sum(run.begin))) / run.weight;
      }
      runs_[kept++] = run;
    }
    runs_.resize(kept);
  }

  template <class SlopeSum>
  bool split(const SlopeSum& slope_sum) {
    next_runs_.clear();
    for (Run& run : runs_) {
      run.holds = run.holds || run.end - run.begin == 1 || holds(run, slope_sum);
      if (run.holds) {
        next_runs_.push_back(run);
        continue;
      }
      for (Index k = run.begin; k < run.end; ++k) {
        next_runs_.push_back({k, k + 1, members_[k].weight, members_[k].weighted_target, 0, true});
      }
    }
    runs_.swap(next_runs_);
    return runs_.size() > next_runs_.size();
  }

  template <class SlopeSum>
  bool holds(const Run& run, const SlopeSum& slope_sum) {
    const Index size = run.end - run.begin, half = size / 2;
    const double first_sum = slope_sum(run.begin), last_sum = slope_sum(run.end);
    const double mean_slope = (last_sum - first_sum) / size;
    // How much net force the first k members can bear: concave in k, and zero at both ends.
    const auto grip = [&](Index k) { return k * mean_slope - (slope_sum(run.begin + k) - first_sum); };
    double lowest = 0, highest = 0, magnitude = 0;
    for (Index k = run.begin; k < run.end; ++k) {
      Member& member = members_[k];
      member.force = member.weighted_target - member.weight * run.level - mean_slope;
      lowest = std::min(lowest, member.force);
      highest = std::max(highest, member.force);
      magnitude += std::abs(member.weighted_target);
    }
    if (std::max(-lowest, highest) * half <= std::min(grip(half), grip(size - half))) return true;
    sort_by_force(run.begin, run.end, lowest, highest);
    const double rounding = 4e-15 * (magnitude + std::abs(first_sum) + std::abs(last_sum));
    double force = 0;
    for (Index k = 1; k < size; ++k) {
      force -= members_[run.begin + k - 1].force;
      if (force > grip(k) + rounding) return false;
    }
    return true;
  }

  void sort_by_force(Index begin, Index end, double lowest, double highest);

  std::vector<Member> members_, sorted_;
  std::vector<Run> runs_, next_runs_;
  std::vector<Index> bucket_end_;
};

}  // namespace fuserec
