// A view of the caller's input.
#pragma once

#include <cstddef>
#include <cstdint>

namespace swiftshap {

/// A float32 or float64 matrix with any strides. NaN means missing. Owns nothing.
struct Rows {
  const char* data = nullptr;
  size_t n_rows = 0;
  ptrdiff_t row_stride = 0;  // in bytes
  ptrdiff_t column_stride = 0;
  bool is_float32 = false;
  /// The matrix column of each model feature; null when they are in the same order.
  const int32_t* columns = nullptr;

  [[nodiscard]] const char* at(size_t row, int feature) const {
    const ptrdiff_t column = columns != nullptr ? columns[feature] : feature;
    return data + static_cast<ptrdiff_t>(row) * row_stride + column * column_stride;
  }
};

}  // namespace swiftshap
