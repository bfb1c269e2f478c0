#include "bindings/arrays.h"

#include <algorithm>
#include <utility>

namespace swiftshap {

std::span<const int32_t> indices_of(py::handle object, size_t bound) {
  if (object.is_none()) return {};
  const auto indices = view_of<int32_t>(object);
  const auto is_valid = [&](int32_t index) { return index >= 0 && std::cmp_less(index, bound); };
  if (!std::all_of(indices.begin(), indices.end(), is_valid)) {
    throw std::invalid_argument("an index is out of range");
  }
  return indices;
}

std::span<const int32_t> mapping_of(py::handle object, size_t length, size_t bound) {
  const auto indices = indices_of(object, bound);
  if (!object.is_none() && indices.size() != length) {
    throw std::invalid_argument("a mapping has the wrong length");
  }
  return indices;
}

Rows rows_of(const py::array& matrix, py::handle columns, size_t n_features) {
  const bool is_float32 = py::isinstance<py::array_t<float>>(matrix);
  if (!is_float32 && !py::isinstance<py::array_t<double>>(matrix)) {
    throw py::type_error("rows must be float32 or float64");
  }
  if (matrix.ndim() != 2 || std::cmp_not_equal(matrix.shape(1), n_features)) {
    throw std::invalid_argument("rows must have one column per feature");
  }
  return {.data = static_cast<const char*>(matrix.data()),
          .n_rows = static_cast<size_t>(matrix.shape(0)),
          .row_stride = matrix.strides(0),
          .column_stride = matrix.strides(1),
          .is_float32 = is_float32,
          .columns = mapping_of(columns, n_features, n_features).data()};
}

Control control_of(int n_threads, py::handle progress) {
  return {n_threads, [progress](double share_done) {
            const py::gil_scoped_acquire gil;
            if (PyErr_CheckSignals() != 0) throw py::error_already_set();
            if (!progress.is_none()) progress(share_done);
          }};
}

}  // namespace swiftshap
