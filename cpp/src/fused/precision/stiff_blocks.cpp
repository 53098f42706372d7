#include "fused/precision/stiff_blocks.h"

#include <cmath>

namespace fuserec {
namespace {

constexpr std::size_t kMostBlocks = 16;
constexpr int kMostTrials = 4;
constexpr int kSweeps = 50;
constexpr double kAgreement = 0.1;

}  // namespace

void StiffBlocks::set_push(const Dataset& data, const Stiff& stiff) {
  for (Index r = data.block_start[stiff.block]; r < data.block_start[stiff.block + 1]; ++r) {
    push_[r] = 2 * stiff.rise * direction_[r];
  }
}

void StiffBlocks::choose(const BlockMatrices& omega, const Buffer<double>& leading) {
  const Dataset& data = *omega.data;
  n_trials_ = 0;
  bend_ = 0;
  blocks_.clear();
  if (omega.links.empty()) return;
  std::vector<std::pair<double, Index>> by_stiffness;
  for (Index block = 0; block < data.n_blocks(); ++block) {
    if (omega.link_start[block] == omega.link_start[block + 1]) continue;
    const double* w = leading.data() + data.block_start[block];
    const double lambda = dot(w, w, data.block_start[block + 1] - data.block_start[block]);
    if (lambda > 0) by_stiffness.emplace_back(-lambda, block);
  }
  if (by_stiffness.empty()) return;
  push_.assign(data.size(), 0.0);
  direction_.assign(data.size(), 0.0);
  std::sort(by_stiffness.begin(), by_stiffness.end());
  by_stiffness.resize(std::min(by_stiffness.size(), kMostBlocks));
  for (const auto& [stiffness, block] : by_stiffness) {
    blocks_.push_back({block, 0, 0, {}});
    const Index first = data.block_start[block];
    std::copy(leading.data() + first, leading.data() + data.block_start[block + 1],
              direction_.data() + first);
  }
}

// How much block k's growth falls per unit of block l's rise.
Matrix StiffBlocks::coupling(Index n_groups) const {
  Matrix coupling(count(blocks_), count(blocks_));
  std::vector<double> group_move(n_groups, 0.0);
  for (Index k = 0; k < coupling.rows; ++k) {
    for (const auto& [share, response] : blocks_[k].slots) {
      coupling(k, k) += share * response.give * share;
      if (response.group >= 0) group_move[response.group] = share * response.give;
    }
    for (Index l = 0; l < k; ++l) {
      for (const auto& [share, response] : blocks_[l].slots) {
        if (response.group >= 0) coupling(k, l) += share * group_move[response.group];
      }
      coupling(l, k) = coupling(k, l);
    }
    for (const auto& [share, response] : blocks_[k].slots) {
      if (response.group >= 0) group_move[response.group] = 0;
    }
  }
  return coupling;
}

bool StiffBlocks::solve(const Dataset& data, Index n_groups) {
  bool agrees = true;
  bend_ = 0;
  for (Stiff& stiff : blocks_) {
    stiff.growth = 0;
    for (const auto& [share, response] : stiff.slots) stiff.growth += share * response.move;
    const double assumed = 2 * stiff.rise / (1 - 2 * stiff.rise);
    const double tolerance = kAgreement * std::min(std::abs(assumed) + 1e-12, 1 + assumed);
    agrees = agrees && n_trials_ > 0 && std::abs(stiff.growth - assumed) <= std::max(tolerance, 1e-3);
    bend_ += stiff.rise * stiff.growth;
  }
  if (agrees || ++n_trials_ == kMostTrials) return true;

  // Gauss-Seidel. With x = 1 - 2 rise, each equation  1/x - 1 = growth  is a quadratic with one positive
  // root.
  const Matrix falls = coupling(n_groups);
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    for (Index k = 0; k < count(blocks_); ++k) {
      Stiff& stiff = blocks_[k];
      const double b = 1 + stiff.growth + falls(k, k) * (stiff.rise - 0.5);
      const double root = std::sqrt(square(b) + 2 * falls(k, k));
      const double x = b > 0 ? 2 / (b + root) : (root - b) / std::max(falls(k, k), 1e-12);
      const double change = 0.5 * (1 - x) - stiff.rise;
      stiff.rise += change;
      for (Index l = 0; l < count(blocks_); ++l) blocks_[l].growth -= falls(l, k) * change;
    }
  }
  for (const Stiff& stiff : blocks_) set_push(data, stiff);
  return false;
}

}  // namespace fuserec
