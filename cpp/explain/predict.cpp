#include "explain/predict.h"

#include <algorithm>
#include <cstdint>
#include <vector>

namespace swiftshap {

void predict(const Forest& forest, const Rows& rows, double* out, const Control& control) {
  constexpr double kCyclesPerTree = 20;
  const double cycles_per_row = kCyclesPerTree * static_cast<double>(forest.trees().size() + 1);
  const int n_threads = control.threads_for(cycles_per_row * static_cast<double>(rows.n_rows));
  const size_t pitch = std::min<size_t>(kTileRows, rows.n_rows);
  // A leaf reads column 0, even in a forest that has no splits.
  const size_t n_codes = (forest.router().n_columns() + 1) * pitch;
  run_ranges((rows.n_rows + kTileRows - 1) / kTileRows, 1, n_threads, control, [&](Worker&) {
    return [&, codes = std::vector<uint8_t>(n_codes)](size_t tile) mutable {
      const size_t first = tile * kTileRows;
      const auto count = static_cast<int>(std::min(pitch, rows.n_rows - first));
      forest.router().encode(rows, first, count, codes.data(), pitch);
      forest.predict(codes.data(), pitch, count, out + first * forest.n_outputs());
    };
  });
}

}  // namespace swiftshap
