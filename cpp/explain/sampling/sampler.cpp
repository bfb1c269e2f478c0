#include "explain/sampling/sampler.h"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string>
#include <utility>

#include "explain/blocks.h"
#include "explain/results.h"
#include "simd/buffer.h"

namespace swiftshap {
namespace {

constexpr size_t kLeavesPerBatch = 100;
constexpr size_t kMaxParts = 16;
constexpr double kCyclesPerNode = 10;

}  // namespace

/// One thread's memory. It holds one group of kChains chains at a time.
class Sampler::Scratch {
 public:
  Scratch(const Sampler& sampler, const RowTerms& terms, const Chains& chains, Worker& worker)
      : sampler_(sampler),
        forest_(sampler.background().forest()),
        kernels_(sampler.output_.kernels()),
        terms_(terms),
        chains_(chains),
        worker_(worker),
        n_players_(static_cast<int>(sampler.players_.size())),
        step_bytes_(n_players_ < UINT8_MAX ? 1 : 2),
        by_step_(static_cast<size_t>(n_players_ + 2) * kChains),
        ranks_(n_players_ * kChains),
        step_ranks_(n_players_ * kChains * step_bytes_),
        codes_(forest_.router().n_columns() * kChains * step_bytes_),
        list_steps_(2 * (sampler.most_leaves_ + 1) * 2 * kChains * step_bytes_),
        list_entries_(2 * (sampler.most_leaves_ + 1)),
        raw_(forest_.n_outputs() * by_step_),
        results_(forest_.n_outputs() * by_step_) {}

  void add(size_t group, const Block<double>& block) {
    step_bytes_ == 1 ? load<uint8_t>(group) : load<uint16_t>(group);
    for (size_t row = 0; row < block.n_rows; ++row) {
      evaluate(block, row);
      for (int result = 0; result < sampler_.output_.n_results(); ++result) {
        add_result(block, row, result);
      }
    }
  }

 private:
  /// Puts a group's chains in lanes. Spare lanes repeat the last quad, with no weight.
  template <class Step>
  void load(size_t group) {
    const Codes background = sampler_.background().rows();
    auto* codes = reinterpret_cast<Step*>(codes_.data());
    auto* step_ranks = reinterpret_cast<Step*>(step_ranks_.data());
    for (size_t lane = 0; lane < kChains; ++lane) {
      const size_t wanted = group * kQuads + lane % kQuads;
      const size_t quad = std::min(wanted, chains_.weights.size() - 1);
      const size_t chain = 4 * quad + lane / kQuads;
      weights_[lane] = quad == wanted ? chains_.weights[quad] : 0;
      least_sizes_[lane] = chains_.least_sizes != nullptr ? chains_.least_sizes[chain] : 0;
      const uint8_t* row = background.codes + chains_.background_rows[chain];
      for (size_t column = 0; column < forest_.router().n_columns(); ++column) {
        codes[column * kChains + lane] = row[column * background.pitch];
      }
      for (int player = 0; player < n_players_; ++player) {
        const size_t at = player * kChains + lane;
        ranks_.data()[at] = chains_.ranks[chain * n_players_ + player];
        step_ranks[at] = static_cast<Step>(ranks_.data()[at]);
      }
    }
  }

  /// Fills `raw_` and `results_`.
  void evaluate(const Block<double>& block, size_t row) {
    const int n_outputs = forest_.n_outputs();
    std::fill_n(raw_.data(), n_outputs * by_step_, 0.0);
    const size_t room = sampler_.most_leaves_ + 1;
    Trace trace{.nodes = forest_.nodes().data(),
                .players = sampler_.player_of_node_.data(),
                .values = forest_.leaf_values(0),
                .leaf_width = forest_.leaf_width(),
                .n_players = n_players_,
                .ranks = step_ranks_.data(),
                .background_codes = codes_.data(),
                .row_codes = block.codes + row,
                .row_pitch = block.pitch,
                .splits = {list_entries_.data(), list_steps_.data()},
                .leaves = {list_entries_.data() + room,
                           list_steps_.data() + room * 2 * kChains * step_bytes_},
                .changes = raw_.data()};
    const std::vector<size_t>& starts = sampler_.batch_starts_;
    for (size_t batch = 0; batch + 1 < starts.size(); ++batch) {
      trace.roots = &sampler_.roots_[starts[batch]];
      trace.n_roots = starts[batch + 1] - starts[batch];
      kernels_.trace[step_bytes_ - 1](trace);
      worker_.checkpoint(kCyclesPerNode * 2 * static_cast<double>(room));
    }
    const double* shifts = terms_.shifts + (block.first_row + row) * n_outputs;
    for (int output = 0; output < n_outputs; ++output) {
      kernels_.accumulate(raw_.data() + output * by_step_, n_players_ + 1,
                          forest_.intercept()[output] + shifts[output]);
    }
    sampler_.output_.apply(terms_, block.first_row + row, raw_.data(), results_.data(),
                           by_step_ - kChains, by_step_);
    worker_.checkpoint(10 * static_cast<double>(n_outputs * by_step_));
  }

  void add_result(const Block<double>& block, size_t row, int result) {
    const int n_results = sampler_.output_.n_results();
    double* results = results_.data() + result * by_step_;
    double* sums = block.sums + result * block.pitch + row;
    const size_t player_pitch = n_results * block.pitch;
    if (chains_.least_sizes != nullptr) return add_coalitions(results, sums, player_pitch);
    const double* raw = raw_.data() + control_of(result, block.first_row + row) * by_step_;
    for (int player = 0; player < n_players_; ++player) {
      kernels_.add_moments(results, raw, ranks_.data() + player * kChains, weights_.data(),
                           sums + player * player_pitch, n_players_ * player_pitch);
    }
  }

  /// The raw output that a result follows most closely: its own, or else the labelled class's.
  [[nodiscard]] ptrdiff_t control_of(int result, size_t row) const {
    if (sampler_.output_.n_results() == forest_.n_outputs()) return result;
    const double* labels = terms_.labels + row * forest_.n_outputs();
    return std::max_element(labels, labels + forest_.n_outputs()) - labels;
  }

  /// Each coalition adds to its members' values and takes from the others', by Shapley's weights.
  void add_coalitions(double* results, double* sums, size_t player_pitch) const {
    // Afterwards, each step holds what a player who switches there gets from the chain.
    std::array<double, kChains> gains{}, losses{}, first{};
    std::copy_n(results, kChains, first.begin());
    const int p = n_players_;
    double if_member = 1.0 / p, if_absent = 0;
    for (int size = p; size > 0; --size) {
      double* step = results + size * kChains;
      for (int lane = 0; lane < kChains; ++lane) {
        const bool counts = least_sizes_[lane] <= std::min(size, p - size);
        // A constant changes no value, and without it an idle player's terms are small.
        const double worth = counts ? weights_[lane] * (step[lane] - first[lane]) : 0;
        losses[lane] += if_absent * worth;
        step[lane] = gains[lane] += (if_member + if_absent) * worth;
      }
      if_absent = if_member;
      if_member *= static_cast<double>(p - size + 1) / std::max(size - 1, 1);
    }
    for (int player = 0; player < p; ++player) {
      const uint16_t* ranks = ranks_.data() + player * kChains;
      double total = 0;
      for (int lane = 0; lane < kChains; ++lane) {
        total += results[ranks[lane] * kChains + lane] - losses[lane];
      }
      sums[player * player_pitch] += total;
    }
  }

  const Sampler& sampler_;
  const Forest& forest_;
  const SamplingKernels& kernels_;
  RowTerms terms_;
  const Chains& chains_;
  Worker& worker_;
  int n_players_;
  size_t step_bytes_, by_step_;
  std::array<double, kChains> weights_{};
  std::array<int32_t, kChains> least_sizes_{};
  Buffer<uint16_t> ranks_;
  Buffer<std::byte> step_ranks_, codes_, list_steps_;
  Buffer<Reached> list_entries_;
  Buffer<double> raw_, results_;
};

Sampler::Sampler(std::shared_ptr<const Background> background,
                 std::span<const int32_t> player_of_feature, const Output& output)
    : background_(std::move(background)), output_(output) {
  const Forest& forest = background_->forest();
  player_of_node_.resize(forest.nodes().size());
  std::vector<int32_t> positions(forest.n_features(), -1);
  for (int32_t node = 0; node < std::ssize(player_of_node_); ++node) {
    if (forest.is_leaf(node)) continue;
    const int32_t feature = forest.feature(node);
    const int32_t player = player_of_feature.empty() ? feature : player_of_feature[feature];
    if (std::cmp_less_equal(positions.size(), player)) positions.resize(player + 1, -1);
    if (positions[player] < 0) {
      positions[player] = static_cast<int32_t>(players_.size());
      players_.push_back(player);
    }
    player_of_node_[node] = positions[player];
  }
  if (players_.size() > kMaxSampledPlayers) {
    throw std::invalid_argument("The model splits on " + std::to_string(players_.size()) +
                                " features, and sampling is limited to " +
                                std::to_string(kMaxSampledPlayers) + ". Use groups.");
  }
  size_t n_leaves = 0;
  for (const Tree& tree : forest.trees()) {
    roots_.push_back({0, tree.root, tree.first_output});
    n_leaves += (tree.end - tree.root + 1) / 2;
    most_leaves_ = std::max(most_leaves_, n_leaves);
    if (n_leaves >= kLeavesPerBatch || roots_.size() == forest.trees().size()) {
      batch_starts_.push_back(roots_.size());
      n_leaves = 0;
    }
  }
}

void Sampler::moments(const Rows& rows, const RowTerms& terms, const Chains& chains, double* out,
                      const Control& control) const {
  const size_t n_sums = kMoments * players_.size() * output_.n_results();
  const size_t n_groups = (chains.weights.size() + kQuads - 1) / kQuads;
  if (n_sums == 0 || n_groups == 0) return;
  const size_t n_parts = std::min(n_groups, kMaxParts);
  const Job<double> job{
      .start =
          [&](Worker& worker) {
            return [&, scratch = std::make_shared<Scratch>(*this, terms, chains, worker)](
                       const Block<double>& block, int part) {
              for (size_t group = part; group < n_groups; group += n_parts) {
                scratch->add(group, block);
              }
            };
          },
      .cycles_per_row =
          kCyclesPerNode * static_cast<double>(n_groups * (player_of_node_.size() + n_sums * 10)),
      .max_block_rows = kTileRows,
      .n_parts = static_cast<int>(n_parts)};
  std::vector<Placement> placements(n_sums);
  for (size_t sum = 0; sum < n_sums; ++sum) placements[sum] = {static_cast<int32_t>(sum), sum};
  const Sink<double> sink{n_sums, [&](const Block<double>& block) {
                            scatter<double>(block, placements, out + block.first_row * n_sums,
                                            n_sums);
                          }};
  run_blocks(background_->forest().router(), rows, job, sink, control);
}

}  // namespace swiftshap
