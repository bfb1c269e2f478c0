#include "simd/target.h"

#include <cstdlib>
#include <stdexcept>
#include <string>
#include <string_view>

namespace swiftshap {

std::vector<Target> supported_targets() {
  std::vector<Target> targets{Target::kBaseline};
#ifdef SWIFTSHAP_X86_TARGETS
  // These also check that the operating system saves the wide registers.
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
      __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") &&
      __builtin_cpu_supports("popcnt")) {
    targets.push_back(Target::kAvx2);
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl")) {
      targets.push_back(Target::kAvx512);
    }
  }
#endif
  return targets;
}

Target chosen_target() {
  const std::vector<Target> supported = supported_targets();
  const char* forced = std::getenv("SWIFTSHAP_SIMD");
  if (forced == nullptr || *forced == '\0') return supported.back();
  std::string choices;
  for (const Target target : supported) {
    if (std::string_view(name_of(target)) == forced) return target;
    choices.append(choices.empty() ? "" : ", ").append(name_of(target));
  }
  throw std::invalid_argument("SWIFTSHAP_SIMD is '" + std::string(forced) +
                              "', but this CPU and build support only: " + choices +
                              ". Name one of those, or unset it to use the fastest.");
}

const char* name_of(Target target) {
  if (target == Target::kAvx512) return "avx512";
  return target == Target::kAvx2 ? "avx2" : "baseline";
}

}  // namespace swiftshap
