#pragma once

namespace swiftshap {

/// The CPUs this process may use: its affinity mask, capped by its container's quota.
int available_cpus();

}  // namespace swiftshap
