#include "parallel/tasks.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "parallel/cpu_count.h"

namespace swiftshap {
namespace {

using Clock = std::chrono::steady_clock;
constexpr auto kPollInterval = std::chrono::milliseconds(100);
// A thread takes about 50 microseconds to start and join.
constexpr double kCyclesWorthAThread = 3e5;

/// Unwinds a worker after another has failed.
struct Stopped : std::exception {};

}  // namespace

/// The state that the workers of one run share.
class Team {
 public:
  Team(size_t n_tasks, const Control& control) : n_tasks_(n_tasks), control_(control) {}

  void run(const std::function<void(Worker&)>& work, bool is_caller) noexcept {
    guarded([&] {
      Worker worker(*this, is_caller);
      work(worker);
    });
  }

  /// Keeps the caller polling while the others finish.
  void wait_for_all() noexcept {
    guarded([&] { wait_until_finished(n_tasks_, true); });
  }

  void rethrow_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

  std::optional<size_t> claim() {
    const size_t task = next_++;
    return task < n_tasks_ ? std::optional(task) : std::nullopt;
  }

  void finish_task() {
    const std::scoped_lock lock(mutex_);
    ++n_finished_;
    changed_.notify_all();
  }

  void wait_until_finished(size_t count, bool is_caller) {
    while (n_finished_ < count) {
      check(is_caller);
      std::unique_lock lock(mutex_);
      changed_.wait_for(lock, kPollInterval / 4, [&] { return n_finished_ >= count || stopped_; });
    }
  }

  void check(bool is_caller) {
    if (stopped_) throw Stopped();
    if (!is_caller || !control_.poll || Clock::now() < next_poll_) return;
    control_.poll(static_cast<double>(n_finished_) / static_cast<double>(n_tasks_));
    next_poll_ = Clock::now() + kPollInterval;
  }

 private:
  template <class Action>
  void guarded(Action action) noexcept {
    try {
      action();
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      if (!stopped_.exchange(true)) failure_ = std::current_exception();
      changed_.notify_all();
    }
  }

  size_t n_tasks_;
  const Control& control_;
  Clock::time_point next_poll_ = Clock::now() + kPollInterval;
  std::atomic<size_t> next_ = 0;
  std::atomic<size_t> n_finished_ = 0;
  std::atomic<bool> stopped_ = false;
  std::exception_ptr failure_;
  std::mutex mutex_;
  std::condition_variable changed_;
};

int Control::threads_for(double cycles) const {
  const double worthwhile = cycles / kCyclesWorthAThread;
  if (worthwhile < 2) return 1;
  return static_cast<int>(
      std::min<double>(worthwhile, max_threads > 0 ? max_threads : available_cpus()));
}

std::optional<size_t> Worker::next_task() {
  if (task_) team_.finish_task();
  task_ = team_.claim();
  if (task_ > size_t{0}) check();
  return task_;
}

void Worker::wait_for_earlier_tasks() { team_.wait_until_finished(task_.value_or(0), is_caller_); }

void Worker::check() {
  unchecked_cycles_ = 0;
  team_.check(is_caller_);
}

void run_tasks(size_t n_tasks, int n_threads, const Control& control,
               const std::function<void(Worker&)>& work) {
  if (n_tasks == 0) return;
  Team team(n_tasks, control);
  const size_t n_helpers = std::min<size_t>(n_threads, n_tasks) - 1;
  std::vector<std::thread> helpers;
  helpers.reserve(n_helpers);
  while (helpers.size() < n_helpers) {
    try {
      helpers.emplace_back([&] { team.run(work, false); });
    } catch (const std::exception&) {
      break;  // the system has no more threads to give, so those already running do the work
    }
  }
  team.run(work, true);
  team.wait_for_all();
  for (std::thread& helper : helpers) helper.join();
  team.rethrow_failure();
}

}  // namespace swiftshap
