#pragma once

#include "kernels/kernels.h"

namespace swiftshap::SWIFTSHAP_TARGET {

/// Turns a key into the players on which its rows leave one leaf's path.
class LeafFails {
 public:
  template <class T>
  explicit LeafFails(const LeafGame<T>& game)
      : own_(game.own_fails), shift_(game.n_path_bits), path_((Pattern{1} << shift_) - 1) {}

  SWIFTSHAP_INLINE Pattern operator()(Pattern key) const {
    return (key & path_) | own_[key >> shift_];
  }

 private:
  const Pattern* own_;
  int shift_;
  Pattern path_;
};

}  // namespace swiftshap::SWIFTSHAP_TARGET
