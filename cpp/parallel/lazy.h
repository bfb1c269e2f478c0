#pragma once

#include <atomic>
#include <memory>

namespace swiftshap {

/// A value built on first use, by whichever thread needs it.
///
/// It takes no lock, so neither a fork nor a cancelled build can leave it stuck. Threads that
/// race each build a copy, and the first to finish wins.
template <class T>
class Lazy {
 public:
  Lazy() = default;
  Lazy(const Lazy&) = delete;
  Lazy& operator=(const Lazy&) = delete;
  ~Lazy() { delete value_.load(); }

  template <class Build>
  const T& get(Build build) const {
    const T* existing = value_.load();
    if (existing != nullptr) return *existing;
    std::unique_ptr<const T> built(new T(build()));
    return value_.compare_exchange_strong(existing, built.get()) ? *built.release() : *existing;
  }

 private:
  mutable std::atomic<const T*> value_ = nullptr;
};

}  // namespace swiftshap
