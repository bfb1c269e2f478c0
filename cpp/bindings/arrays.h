// Checks NumPy arrays and Python callbacks, and presents them as the engine's views.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <stdexcept>

#include "forest/rows.h"
#include "parallel/tasks.h"

namespace swiftshap {

namespace py = pybind11;

template <class T>
using Contiguous = py::array_t<T, py::array::c_style>;

/// Views an array without converting it, so the view lives as long as the caller's reference.
template <class T>
std::span<const T> view_of(py::handle object) {
  if (!py::isinstance<Contiguous<T>>(object)) {
    throw py::type_error("expected a contiguous array of " +
                         std::string(py::str(py::dtype::of<T>())));
  }
  const auto array = py::reinterpret_borrow<py::array>(object);
  return {static_cast<const T*>(array.data()), static_cast<size_t>(array.size())};
}

/// The memory of a result, which must have exactly as many elements as `shape`.
template <class T>
T* output_of(py::array& out, std::initializer_list<size_t> shape) {
  size_t size = view_of<T>(out).size();
  bool is_empty = false;
  for (const size_t extent : shape) {
    is_empty = is_empty || extent == 0;
    if (extent != 0) size = size % extent == 0 ? size / extent : SIZE_MAX;
  }
  if (size != (is_empty ? 0 : 1)) throw std::invalid_argument("the output has the wrong size");
  return static_cast<T*>(out.mutable_data());
}

/// int32 values in [0, bound); empty for None.
std::span<const int32_t> indices_of(py::handle object, size_t bound);

/// Like indices_of, with exactly `length` entries unless None.
std::span<const int32_t> mapping_of(py::handle object, size_t length, size_t bound);

/// @param columns  Each feature's column in `matrix`, or None if they are in order.
Rows rows_of(const py::array& matrix, py::handle columns, size_t n_features);

/// A Control whose poll answers Ctrl-C and calls `progress(share done)` unless that is None.
Control control_of(int n_threads, py::handle progress);

}  // namespace swiftshap
