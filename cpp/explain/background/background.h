#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "forest/forest.h"
#include "kernels/kernels.h"
#include "parallel/tasks.h"
#include "simd/buffer.h"

namespace swiftshap {

/// The rows that stand in for absent players, encoded for one forest.
class Background {
 public:
  /// Makes room for rows that `append` will bring.
  /// @param weights  One per row, or empty if they are equal.
  /// @throws std::invalid_argument unless there are rows, with a positive total weight.
  Background(std::shared_ptr<const Forest> forest, size_t n_rows, std::span<const double> weights);

  /// @throws std::invalid_argument if there is no room left for them.
  void append(const Rows& rows, const Control& control);

  [[nodiscard]] bool is_ready_for(const Forest& forest) const {
    return &forest == forest_.get() && n_appended_ == n_rows_;
  }
  [[nodiscard]] const Forest& forest() const { return *forest_; }
  [[nodiscard]] Codes rows() const { return {codes_.data(), pitch_, n_rows_}; }
  /// From that row on; null if all are 1.
  [[nodiscard]] const double* weights(size_t first) const {
    return weights_.empty() ? nullptr : &weights_[first];
  }
  [[nodiscard]] double total_weight() const { return total_weight_; }

  /// The weight of the rows that reach each node of the forest.
  [[nodiscard]] std::vector<double> covers(Target target, const Control& control) const;

 private:
  std::shared_ptr<const Forest> forest_;
  size_t n_rows_, pitch_;
  size_t n_appended_ = 0;
  Buffer<uint8_t> codes_;
  std::vector<double> weights_;
  double total_weight_;
};

}  // namespace swiftshap
