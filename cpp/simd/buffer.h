#pragma once

#include <cstddef>
#include <memory>
#include <new>

namespace swiftshap {

constexpr size_t kCacheLine = 64;

/// Uninitialised memory that starts on a cache line, so no vector straddles two.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(size_t size) { reserve(size); }

  /// Makes room for `size` elements. The contents are lost if it has to grow.
  T* reserve(size_t size) {
    if (size > capacity_) {
      data_.reset();
      capacity_ = 0;
      data_.reset(static_cast<T*>(::operator new(size * sizeof(T), kAlignment)));
      capacity_ = size;
    }
    return data();
  }

  [[nodiscard]] T* data() const { return data_.get(); }

 private:
  static constexpr std::align_val_t kAlignment{kCacheLine};
  struct Free {
    void operator()(T* memory) const { ::operator delete(memory, kAlignment); }
  };

  std::unique_ptr<T, Free> data_;
  size_t capacity_ = 0;
};

}  // namespace swiftshap
