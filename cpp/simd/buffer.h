#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <new>

namespace swiftshap {

constexpr size_t kCacheLine = 64;
constexpr size_t kHugePage = size_t{2} << 20;

std::align_val_t alignment_for(size_t bytes);
void* allocate(size_t bytes);

/// Memory, uninitialised unless given a value, that starts on a cache line, so no vector straddles
/// two.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(size_t size) { reserve(size); }
  Buffer(size_t size, T value) { std::fill_n(reserve(size), size, value); }

  /// Makes room for `size` elements. The contents are lost if it has to grow.
  T* reserve(size_t size) {
    if (size > capacity_) {
      data_.reset();
      capacity_ = 0;
      data_ = {static_cast<T*>(allocate(size * sizeof(T))), Free{alignment_for(size * sizeof(T))}};
      capacity_ = size;
    }
    return data();
  }

  [[nodiscard]] T* data() const { return data_.get(); }

 private:
  struct Free {
    std::align_val_t alignment;
    void operator()(T* memory) const { ::operator delete(memory, alignment); }
  };

  std::unique_ptr<T, Free> data_;
  size_t capacity_ = 0;
};

}  // namespace swiftshap
