// Links and losses, in loops that the compiler can vectorise.
#pragma once

#include <math.h>  // NOLINT(*-deprecated-headers): <cmath> has inline overloads

#include "kernels/sampling.h"
#include "simd/vec.h"

namespace swiftshap::SWIFTSHAP_TARGET {

/// e^x to about one unit in the last place, with no call and no branch.
SWIFTSHAP_INLINE double exponential(double x) {
  // NOLINTNEXTLINE(*-use-std-numbers): ln 2 in two parts, so that multiples of the first are exact
  constexpr double kLog2High = 0x1.62e42feep-1, kLog2Low = 0x1.a39ef35793c76p-33;
  // Adding this rounds to a whole number, and leaves it in the low bits.
  constexpr double kRounder = 0x1.8p52;
  x = x < -746 ? -746 : x;
  x = x > 710 ? 710 : x;
  const double power = (x * (1 / (kLog2High + kLog2Low)) + kRounder) - kRounder;
  const double rest = x - power * kLog2High - power * kLog2Low;
  double series = 1;
  SWIFTSHAP_UNROLL
  for (int term = 13; term > 0; --term) series = 1 + series * (rest * (1.0 / term));
  // In two factors, since 2^power itself may be out of range.
  const auto two_to = [](double exponent) {
    const double shifted = exponent + (kRounder + 1023);
    uint64_t bits = 0;
    std::memcpy(&bits, &shifted, sizeof bits);
    bits <<= 52;
    std::memcpy(&exponent, &bits, sizeof bits);
    return exponent;
  };
  const double half = (power / 2 + kRounder) - kRounder;
  return series * two_to(half) * two_to(power - half);
}

SWIFTSHAP_INLINE double softplus(double x) {
  return (x > 0 ? x : 0) + log1p(exponential(-fabs(x)));
}

/// Calls `function(scaled raw output, label)` on each output of each case.
template <class Function>
SWIFTSHAP_INLINE void transform_each(const Transformation& task, Function function) {
  const double scale = task.scale;
  for (int output = 0; output < task.n_outputs; ++output) {
    const double* __restrict raw = task.raw + output * task.stride;
    double* __restrict results = task.results + output * task.stride;
    const double label = task.labels != nullptr ? task.labels[output] : 0;
    for (size_t i = 0, end = task.count; i < end; ++i) results[i] = function(scale * raw[i], label);
  }
}

/// The transforms that combine outputs, for up to kChains cases from `first`.
inline void transform_together(const Transformation& task, size_t first) {
  const size_t count = task.count - first < kChains ? task.count - first : kChains;
  const double scale = task.scale;
  const auto for_each = [&](auto visit) {
    for (int output = 0; output < task.n_outputs; ++output) {
      const double* __restrict raw = task.raw + output * task.stride + first;
      double* __restrict results = task.results + output * task.stride + first;
      const double label = task.labels != nullptr ? task.labels[output] : 0;
      for (size_t i = 0; i < count; ++i) visit(i, scale * raw[i], label, results[i]);
    }
  };
  double labelled[kChains] = {}, largest[kChains], total[kChains] = {};
  for (double& each : largest) each = -HUGE_VAL;
  for_each([&](size_t i, double x, double label, double&) {
    labelled[i] += label * x;
    largest[i] = x > largest[i] ? x : largest[i];
  });
  double* losses = task.results + first;
  if (task.transform == Transform::kProbabilityLoss) {
    constexpr double kSmallest = 1e-15;  // keeps the loss of an impossible class finite
    for (size_t i = 0; i < count; ++i) losses[i] = -log(fmax(labelled[i], kSmallest));
    return;
  }
  for_each([&](size_t i, double x, double, double& result) {
    total[i] += result = exponential(x - largest[i]);
  });
  if (task.transform == Transform::kSoftmax) {
    return for_each([&](size_t i, double, double, double& result) { result /= total[i]; });
  }
  for (size_t i = 0; i < count; ++i) losses[i] = largest[i] - labelled[i] + log(total[i]);
}

inline void transform(const Transformation& task) {
  switch (task.transform) {
    case Transform::kIdentity:
      return transform_each(task, [](double x, double) { return x; });
    case Transform::kLogistic:
      return transform_each(task, [](double x, double) { return 1 / (1 + exponential(-x)); });
    case Transform::kExp:
      return transform_each(task, [](double x, double) { return exponential(x); });
    case Transform::kSoftplus:
      return transform_each(task, [](double x, double) { return softplus(x); });
    case Transform::kSignedSquare:
      return transform_each(task, [](double x, double) { return x * fabs(x); });
    case Transform::kLogisticLoss:
      return transform_each(task, [](double x, double label) { return softplus(x) - label * x; });
    case Transform::kSoftmax:
    case Transform::kSoftmaxLoss:
    case Transform::kProbabilityLoss:
      for (size_t first = 0; first < task.count; first += kChains) transform_together(task, first);
  }
}

}  // namespace swiftshap::SWIFTSHAP_TARGET
