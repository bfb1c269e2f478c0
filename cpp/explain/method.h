#pragma once

#include <cstddef>

#include "explain/blocks.h"
#include "explain/pairs.h"
#include "explain/quadrature.h"

namespace swiftshap {

/// A definition of what it means for a player to be absent, and the means to compute with it.
/// All of its methods may be called from many threads at once.
template <class T>
class Method {
 public:
  Method() = default;
  Method(const Method&) = delete;
  Method& operator=(const Method&) = delete;
  virtual ~Method() = default;

  /// A job that sums each cell's value, and each of `pairs`' interactions unless that is null.
  /// The choice of kernel may depend on `n_rows`, but never on earlier calls.
  [[nodiscard]] virtual Job<T> job(size_t n_rows, Index index, const Pairs* pairs,
                                   const Control& control) const = 0;
};

}  // namespace swiftshap
