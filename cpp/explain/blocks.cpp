#include "explain/blocks.h"

#include <algorithm>
#include <cstdint>

#include "simd/buffer.h"

namespace swiftshap {
namespace {

constexpr size_t kMaxBlockBytes = size_t{8} << 20;
// Up to this many rows, a tile is only as wide as they need.
constexpr size_t kMaxNarrowRows = 24;

size_t divide_up(size_t a, size_t b) { return (a + b - 1) / b; }

struct Layout {
  size_t pitch;
  size_t block_rows;
};

Layout choose_layout(size_t n_rows, size_t bytes_per_row, size_t lanes, size_t max_block_rows,
                     size_t n_threads) {
  const size_t affordable = kMaxBlockBytes / std::max<size_t>(bytes_per_row, 1);
  if (n_rows <= kMaxNarrowRows || affordable < kTileRows) {
    const size_t pitch =
        divide_up(std::clamp<size_t>(affordable, 1, std::min(n_rows, kMaxNarrowRows)), lanes) *
        lanes;
    return {pitch, pitch};
  }
  const size_t most_tiles = std::min(affordable, max_block_rows) / kTileRows;
  const size_t n_tiles = divide_up(n_rows, kTileRows);
  const size_t n_blocks = divide_up(divide_up(n_tiles, most_tiles), n_threads) * n_threads;
  const size_t block_rows = divide_up(n_tiles, n_blocks) * kTileRows;
  return {pitch_for(block_rows), block_rows};
}

/// One thread's block.
template <class T>
class BlockMemory {
 public:
  BlockMemory(const Router& router, size_t n_sums, Layout layout)
      : router_(router),
        layout_(layout),
        size_(n_sums * layout.pitch),
        // Lanes past the last row are computed too, and then ignored. A leaf reads column 0, even
        // in a forest that has no splits.
        codes_(std::max<size_t>(router.n_columns(), 1) * layout.pitch + kTileRows, 0),
        sums_(size_) {}

  /// The block that starts at `first_row`, with zero sums.
  Block<T> load(const Rows& rows, size_t first_row) {
    const size_t count = std::min(layout_.block_rows, rows.n_rows - first_row);
    if (first_row != encoded_) router_.encode(rows, first_row, count, codes_.data(), layout_.pitch);
    encoded_ = first_row;
    std::fill_n(sums_.data(), size_, T{0});
    return {{codes_.data(), layout_.pitch, count}, sums_.data(), first_row};
  }

  [[nodiscard]] size_t size() const { return size_; }

 private:
  const Router& router_;
  Layout layout_;
  size_t size_;
  Buffer<uint8_t> codes_;
  Buffer<T> sums_;
  size_t encoded_ = SIZE_MAX;
};

}  // namespace

template <class T>
void run_blocks(const Router& router, const Rows& rows, const Job<T>& job, const Sink<T>& sink,
                const Control& control) {
  if (rows.n_rows == 0) return;
  const size_t bytes_per_row = router.n_columns() + sink.n_sums * sizeof(T);
  const double cycles_per_row = job.cycles_per_row + static_cast<double>(bytes_per_row);
  const int n_threads = control.threads_for(cycles_per_row * static_cast<double>(rows.n_rows));
  const bool is_ordered = sink.is_sequential || job.n_parts > 1;
  const Layout layout = choose_layout(rows.n_rows, bytes_per_row, job.lanes, job.max_block_rows,
                                      is_ordered || job.needs_fixed_blocks ? 1 : n_threads);
  const size_t n_parts = job.n_parts;
  Buffer<T> earlier_parts;

  run_tasks(divide_up(rows.n_rows, layout.block_rows) * n_parts, n_threads, control,
            [&](Worker& worker) {
              BlockMemory<T> memory(router, sink.n_sums, layout);
              const typename Job<T>::Add add = job.start(worker);
              while (const auto task = worker.next_task()) {
                const size_t first_row = *task / n_parts * layout.block_rows;
                const size_t part = *task % n_parts;
                const Block<T> block = memory.load(rows, first_row);
                add(block, static_cast<int>(part));
                if (is_ordered) worker.wait_for_earlier_tasks();
                T* end = block.sums + memory.size();
                if (part > 0)
                  std::transform(block.sums, end, earlier_parts.data(), block.sums, std::plus());
                if (part + 1 < n_parts) {
                  std::copy(block.sums, end, earlier_parts.reserve(memory.size()));
                } else {
                  sink.write(block);
                }
              }
            });
}

template void run_blocks(const Router&, const Rows&, const Job<float>&, const Sink<float>&,
                         const Control&);
template void run_blocks(const Router&, const Rows&, const Job<double>&, const Sink<double>&,
                         const Control&);

}  // namespace swiftshap
