#include "parallel/cpu_count.h"

#include <algorithm>
#include <thread>

#ifdef __linux__
#include <sched.h>

#include <atomic>
#include <climits>
#include <cmath>
#include <fstream>
#include <string>
#endif

namespace swiftshap {

#ifdef __linux__
namespace {

/// One control group's limit. Version 2 writes "quota period" in one file, version 1 in two.
/// No limit reads as "max" or -1.
int quota_in(const std::string& directory) {
  double quota = 0;
  double period = 0;
  if (std::ifstream both(directory + "/cpu.max"); both) {
    both >> quota >> period;
  } else {
    std::ifstream(directory + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(directory + "/cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return INT_MAX;
  return static_cast<int>(std::min<double>(std::ceil(quota / period), INT_MAX));
}

/// The tightest limit on this process's control group and those above it.
int read_quota() {
  int quota = INT_MAX;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {  // "id:controllers:path"
    const size_t first = line.find(':');
    const size_t second = line.find(':', first + 1);
    const std::string controllers = line.substr(first + 1, second - first - 1);
    if (!controllers.empty() && ("," + controllers + ",").find(",cpu,") == std::string::npos) {
      continue;
    }
    const std::string mount = controllers.empty() ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu";
    std::string path = line.substr(second + 1);
    quota = std::min(quota, quota_in(mount + path));
    for (size_t slash = path.rfind('/'); slash != std::string::npos; slash = path.rfind('/')) {
      path.resize(slash);
      quota = std::min(quota, quota_in(mount + path));
    }
  }
  return quota;
}

}  // namespace

int available_cpus() {
  // Not a static initialiser, whose lock a fork could leave held.
  static std::atomic<int> quota = 0;
  if (quota == 0) quota = read_quota();
  cpu_set_t allowed;
  const int count = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                        ? CPU_COUNT(&allowed)
                        : static_cast<int>(std::thread::hardware_concurrency());
  return std::clamp(count, 1, quota.load());
}
#else
int available_cpus() { return std::max(1, static_cast<int>(std::thread::hardware_concurrency())); }
#endif

}  // namespace swiftshap
