// Values against a background with no tables: for a few rows in very large trees, where most
// leaves are out of reach of most pairs of rows.
#pragma once

#include <cstddef>

#include "explain/background/passing_tables.h"
#include "explain/blocks.h"

namespace swiftshap {

/// Roughly the cycles that `descent_job` spends on one explained row and one background row.
/// Infinite if a path is too long for it.
double descent_cycles(const ScalarForest& forest);

/// Takes each explained row down each tree, with a list of the background rows that can follow.
template <class T>
Job<T> descent_job(const BackgroundContext<T>& context, Index index, double cycles_per_row);

}  // namespace swiftshap
