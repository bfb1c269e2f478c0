// The instruction sets that the kernels are compiled for.
#pragma once

#include <cstdint>
#include <vector>

namespace swiftshap {

enum class Target : uint8_t { kBaseline, kAvx2, kAvx512 };

/// Those that both this build and this CPU support, slowest first.
std::vector<Target> supported_targets();

/// The one named by the environment variable SWIFTSHAP_SIMD, or else the fastest.
/// @throws std::invalid_argument if the named one is unknown or unsupported.
Target chosen_target();

const char* name_of(Target target);

}  // namespace swiftshap
