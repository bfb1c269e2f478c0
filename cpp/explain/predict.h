#pragma once

#include "forest/forest.h"
#include "parallel/tasks.h"

namespace swiftshap {

/// Writes the raw output of each row to `out`, shape (n_rows, n_outputs).
void predict(const Forest& forest, const Rows& rows, double* out, const Control& control);

}  // namespace swiftshap
