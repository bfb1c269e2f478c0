// Threads and cancellation. Threads live for one call, so nothing is left to break at a fork.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <optional>

namespace swiftshap {

/// What the caller allows, and how it stays in control.
struct Control {
  /// The most threads to use; 0 means one per available CPU.
  int max_threads = 0;
  /// Runs on the calling thread about ten times a second, with the share of the current stage
  /// that is done. It cancels the work by throwing.
  std::function<void(double)> poll;

  /// The threads worth starting for work of about that many CPU cycles.
  [[nodiscard]] int threads_for(double cycles) const;
};

class Team;

/// One thread's handle on the shared tasks.
class Worker {
 public:
  Worker(Team& team, bool is_caller) : team_(team), is_caller_(is_caller) {}

  /// Finishes this worker's previous task and claims the next. Tasks start in ascending order.
  std::optional<size_t> next_task();

  /// Records roughly that much work, and leaves by an exception if the run was cancelled.
  /// Cheap enough to call for every tree.
  void checkpoint(double cycles) {
    unchecked_cycles_ += cycles;
    if (unchecked_cycles_ > kCyclesBetweenChecks) check();
  }

  /// Blocks until every earlier task has finished. What follows it therefore happens in task
  /// order, which keeps sums independent of the number of threads.
  /// @pre Every task of the run calls it.
  void wait_for_earlier_tasks();

 private:
  static constexpr double kCyclesBetweenChecks = 1e6;

  void check();

  Team& team_;
  bool is_caller_;
  std::optional<size_t> task_;
  double unchecked_cycles_ = 0;
};

/// Runs `work` on up to `n_threads` threads, the calling one included; each loops over
/// Worker::next_task. The first exception stops the others and is rethrown here.
void run_tasks(size_t n_tasks, int n_threads, const Control& control,
               const std::function<void(Worker&)>& work);

/// Visits each of `n_items`, in tasks of `items_per_task`. Each thread calls `make_visit(worker)`
/// once, for a function of the item's number that owns the thread's scratch.
template <class MakeVisit>
void run_ranges(size_t n_items, size_t items_per_task, int n_threads, const Control& control,
                MakeVisit make_visit) {
  const size_t n_tasks = (n_items + items_per_task - 1) / items_per_task;
  run_tasks(n_tasks, n_threads, control, [&](Worker& worker) {
    auto visit = make_visit(worker);
    while (const auto task = worker.next_task()) {
      const size_t first = *task * items_per_task;
      for (size_t i = first; i < std::min(n_items, first + items_per_task); ++i) visit(i);
    }
  });
}

}  // namespace swiftshap
