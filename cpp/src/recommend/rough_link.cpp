#include "recommend/rough_link.h"

#include <cmath>

namespace fuserec {
namespace {

// The link is sampled at sinh(t): densely where it bends, and out to where it has long been straight.
constexpr Index kSamples = 2001;
constexpr double kReach = 10;
constexpr double kCloseEnough = 1e-4;
constexpr double kBetweenSamples = 1.05;

struct Curve {
  std::vector<double> x, y;

  double slope(Index a, Index b) const { return (y[b] - y[a]) / (x[b] - x[a]); }

  bool near_chord(Index a, Index b, double error) const {
    const double rise = slope(a, b);
    for (Index k = a + 1; k < b; ++k) {
      if (std::abs(y[a] + rise * (x[k] - x[a]) - y[k]) > error) return false;
    }
    return true;
  }

  // The ends of chords that stay within the error, each about as long as it can be.
  std::vector<Index> corners(double error) const {
    std::vector<Index> ends{0};
    while (ends.back() < kSamples - 1) {
      Index end = ends.back() + 1;
      for (Index step = 1024; step > 0; step /= 2) {
        if (end + step < kSamples && near_chord(ends.back(), end + step, error)) end += step;
      }
      ends.push_back(end);
    }
    return ends;
  }
};

}  // namespace

RoughLink::RoughLink(const FactorPredictor& factors) {
  Curve curve;
  for (Index k = 0; k < kSamples; ++k) {
    curve.x.push_back(std::sinh(kReach * (2.0 * k / (kSamples - 1) - 1)));
    curve.y.push_back(factors.response(curve.x.back()));
  }
  double allowed = kCloseEnough * std::max(curve.slope(kSamples / 4, 3 * kSamples / 4), 1e-9);
  std::vector<Index> ends = curve.corners(allowed);
  while (count(ends) > kMostKnots + 2) ends = curve.corners(allowed *= 1.25);

  double rise = curve.slope(0, ends[1]), level = curve.y[0] - rise * curve.x[0];
  steepest = slope = float(rise);
  for (Index k = 1; k + 1 < count(ends); ++k) {
    const double next = curve.slope(ends[k], ends[k + 1]);
    knot[k - 1] = float(curve.x[ends[k]]);
    turn[k - 1] = float(next - rise);
    level -= double(turn[k - 1]) * knot[k - 1];
    steepest = std::max(steepest, float(rise = next));
  }
  intercept = float(level);
  straight = count(ends) == 2;
  error = float(kBetweenSamples * allowed + kCloseEnough * steepest);
}

}  // namespace fuserec
