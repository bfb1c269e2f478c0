#include "explain/quadrature.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace swiftshap {
namespace {

/// The Legendre polynomial of that degree, and its derivative.
std::pair<double, double> legendre(int degree, double x) {
  double value = 1;
  double previous = 0;
  for (int j = 1; j <= degree; ++j) {
    previous = std::exchange(value, ((2.0 * j - 1) / j * x) * value - (j - 1.0) / j * previous);
  }
  return {value, degree * (x * value - previous) / ((x - 1) * (x + 1))};
}

/// Root `i` from the top, by Newton's method, as a point on [0, 1/2] and its weight.
std::pair<double, double> point_and_weight(int n_points, int i) {
  double x = std::cos(std::numbers::pi * (i + 0.75) / (n_points + 0.5));
  for (double step = 1; std::abs(step) > 1e-15;) {
    const auto [value, slope] = legendre(n_points, x);
    step = value / slope;
    x -= step;
  }
  const double slope = legendre(n_points, x).second;
  return {(1 - x) / 2, 1 / ((1 - x) * (1 + x) * slope * slope)};
}

}  // namespace

Rule gauss_legendre(int n_points, int points_per_pass) {
  Points unused{};
  std::fill_n(unused.t, kMaxPoints, 0.5);
  Rule rule((n_points + points_per_pass - 1) / points_per_pass, unused);
  size_t n_added = 0;
  const auto add = [&](double t, double weight) {
    Points& pass = rule[n_added++ % rule.size()];
    pass.t[pass.count] = t;
    pass.weight[pass.count++] = weight;
  };
  for (int i = 0; 2 * i < n_points; ++i) {
    const auto [t, weight] = point_and_weight(n_points, i);
    add(t, weight);
    if (2 * i + 1 < n_points) add(1 - t, weight);
  }
  return rule;
}

Quadrature::Quadrature(int most_players) {
  // Every small size, then steps of an eighth, which keeps the total cost quadratic.
  const int largest = std::max(1, points_needed(most_players));
  for (int size = 1; size < largest; size += 1 + size / 16 * 2)
    by_size_[size] = gauss_legendre(size);
  by_size_[largest] = gauss_legendre(largest);
}

const Rule& Quadrature::rule(Index index, int n_players) const {
  // The one-point Gauss rule is the point 1/2 with weight 1.
  return by_size_.lower_bound(index == Index::kBanzhaf ? 1 : points_needed(n_players))->second;
}

}  // namespace swiftshap
