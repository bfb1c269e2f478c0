// Both kinds of value are integrals over t, the probability that each player is present.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "kernels/kernels.h"

namespace swiftshap {

/// Shapley values integrate over [0, 1]; Banzhaf values take the single point 1/2.
enum class Index : uint8_t { kShapley, kBanzhaf };

/// The integral of `t^(a - 1) (1 - t)^b` over that of `t^a (1 - t)^b`; likewise with the two
/// factors exchanged.
constexpr double one_factor_fewer(Index index, int a, int b) {
  return index == Index::kBanzhaf ? 2 : static_cast<double>(a + b + 1) / a;
}

/// A rule on [0, 1], divided into passes of nearly equal size.
using Rule = std::vector<Points>;

/// Gauss-Legendre points that integrate a path with that many players exactly.
constexpr int points_needed(int n_players) { return (n_players + 1) / 2; }

/// Takes O(n_points squared).
Rule gauss_legendre(int n_points, int points_per_pass = kMaxPoints);

/// The rules that one forest needs.
class Quadrature {
 public:
  /// Provides for paths of up to `most_players`.
  explicit Quadrature(int most_players);

  /// An exact rule with few or no points to spare.
  [[nodiscard]] const Rule& rule(Index index, int n_players) const;

 private:
  std::map<int, Rule> by_size_;
};

}  // namespace swiftshap
