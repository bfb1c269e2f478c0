#include "explain/explainer.h"

#include <algorithm>
#include <map>
#include <utility>

#include "explain/background/background_method.h"
#include "explain/path_method.h"

namespace swiftshap {
namespace {

size_t position_of(const Request& request, int32_t player) {
  return request.positions != nullptr ? request.positions[player] : player;
}

}  // namespace

template <class T>
Explainer<T>::Explainer(std::shared_ptr<const Forest> forest, Players players,
                        const Absence& absence, Target target, const Control& control)
    : forest_(std::move(forest)),
      n_players_(players.count),
      // Under the background's covers, the expected output is the background's mean output.
      scalar_(
          *forest_, players.of_feature,
          absence.background ? absence.background->covers(target, control) : forest_->covers()) {
  const Kernels<T> kernels = kernels_for<T>(target);
  if (absence.background && !absence.only_covers) {
    method_ = std::make_unique<BackgroundMethod<T>>(scalar_, absence.background, kernels);
  } else {
    method_ = std::make_unique<PathMethod<T>>(scalar_, kernels);
  }
}

template <class T>
void Explainer<T>::values(const Request& request, Index index, T* out) const {
  std::vector<Placement> placements(scalar_.cells.size());
  for (int32_t sum = 0; const Cell& cell : scalar_.cells) {
    placements[sum] = {sum, position_of(request, cell.player) * forest_->n_outputs() + cell.output};
    ++sum;
  }
  run(request, index, nullptr, scattering(std::move(placements), out, n_players_));
}

template <class T>
void Explainer<T>::interactions(const Request& request, T* out) const {
  const Pairs& pairs = all_pairs();
  const size_t n_cells = static_cast<size_t>(n_players_) * n_players_;
  run(request, Index::kShapley, &pairs,
      scattering(matrix_placements(request, pairs), out, n_cells));
}

template <class T>
void Explainer<T>::pair_values(const Request& request, std::span<const int32_t> wanted,
                               T* out) const {
  // Keyed by the cell's place in the flattened matrix.
  std::multimap<size_t, size_t> columns;
  const auto place = [&](size_t first, size_t second) { return first * n_players_ + second; };
  for (size_t i = 0; i < wanted.size() / 2; ++i) {
    columns.emplace(place(wanted[2 * i], wanted[2 * i + 1]), i);
  }
  // A player's own cell is what remains of its value, so it needs all of that player's pairs.
  const Pairs pairs(scalar_, [&](int32_t player, int32_t other_player) {
    const size_t a = position_of(request, player);
    const size_t b = position_of(request, other_player);
    return columns.contains(place(a, b)) || columns.contains(place(b, a)) ||
           columns.contains(place(a, a)) || columns.contains(place(b, b));
  });
  const size_t n_outputs = forest_->n_outputs();
  std::vector<Placement> placements;
  for (const auto& [sum, offset] : matrix_placements(request, pairs)) {
    for (auto [match, end] = columns.equal_range(offset / n_outputs); match != end; ++match) {
      placements.push_back({sum, match->second * n_outputs + offset % n_outputs});
    }
  }
  run(request, Index::kShapley, &pairs, scattering(std::move(placements), out, wanted.size() / 2));
}

template <class T>
void Explainer<T>::add_interaction_magnitudes(const Request& request, double* out) const {
  const Pairs& pairs = all_pairs();
  std::vector<double> totals(scalar_.cells.size() + pairs.cells().size());
  run(request, Index::kShapley, &pairs,
      {.write = [&](const Block<T>& block) { add_magnitudes(block, totals); },
       .is_sequential = true});
  for (const auto& [sum, offset] : matrix_placements(request, pairs)) out[offset] += totals[sum];
}

template <class T>
void Explainer<T>::run(const Request& request, Index index, const Pairs* pairs,
                       Sink<T> sink) const {
  if (request.rows.n_rows == 0) return;
  const size_t n_cells = scalar_.cells.size();
  const auto finish = [&](const Block<T>& block) {
    if (request.check_additivity) check_additivity(block, *forest_, scalar_, expected());
    if (pairs != nullptr) share_out_interactions(block, *pairs, n_cells);
    sink.write(block);
  };
  run_blocks(forest_->router(), request.rows,
             method_->job(request.rows.n_rows, index, pairs, request.control),
             {n_cells + (pairs != nullptr ? pairs->cells().size() : 0), std::ref(finish),
              sink.is_sequential},
             request.control);
}

/// A sink that writes rows of `n_cells` times the outputs.
template <class T>
Sink<T> Explainer<T>::scattering(std::vector<Placement> placements, T* out, size_t n_cells) const {
  return {.write = [placements = std::move(placements), out,
                    row_size = n_cells * forest_->n_outputs()](const Block<T>& block) {
    scatter<T>(block, placements, out + block.first_row * row_size, row_size);
  }};
}

template <class T>
std::vector<Placement> Explainer<T>::matrix_placements(const Request& request,
                                                       const Pairs& pairs) const {
  std::vector<Placement> placements;
  int32_t sum = 0;
  const auto place = [&](const Cell& first, const Cell& second) {
    const size_t cell =
        position_of(request, first.player) * n_players_ + position_of(request, second.player);
    placements.push_back({sum, cell * forest_->n_outputs() + first.output});
  };
  for (const Cell& cell : scalar_.cells) {
    place(cell, cell);
    ++sum;
  }
  for (const auto& [first, second] : pairs.cells()) {
    place(scalar_.cells[first], scalar_.cells[second]);
    place(scalar_.cells[second], scalar_.cells[first]);
    ++sum;
  }
  return placements;
}

template <class T>
const Pairs& Explainer<T>::all_pairs() const {
  return all_pairs_.get([&] { return Pairs(scalar_); });
}

template class Explainer<float>;
template class Explainer<double>;

}  // namespace swiftshap
