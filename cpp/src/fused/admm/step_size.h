// The two constants that the published algorithm leaves open.
#pragma once

#include <algorithm>

namespace fuserec {

// c of the thesis's (3.11): each DC step pays c times its squared length. The author used this value.
inline constexpr double kProximal = 0.02;

// ADMM's rho, as a multiple of the loss's curvature. Residual balancing moves it: up while the constraints
// are violated by more than the iterates still move, and down in the opposite case.
class BalancedRho {
 public:
  // Where all is fused the split variables never move, and rho would rise for ever, so it has a ceiling.
  BalancedRho(double first, double highest) : highest_(highest), share_(first) {}

  double share() const { return share_; }

  // Both are squared distances, in the units of the variables.
  void observe(double violation, double movement) {
    violation_ += violation;
    movement_ += share_ * share_ * movement;
  }

  void balance() {
    if (violation_ > kImbalance * movement_) share_ = std::min(share_ * 2, highest_);
    if (movement_ > kImbalance * violation_) share_ = std::max(share_ / 2, kLowest);
    violation_ = movement_ = 0;
  }

 private:
  static constexpr double kImbalance = 10, kLowest = 1e-3;

  double highest_, share_;
  double violation_ = 0, movement_ = 0;
};

}  // namespace fuserec
