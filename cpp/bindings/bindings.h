// Each function adds its part of swiftshap._core. python/swiftshap/_core.pyi documents the result.
#pragma once

#include <pybind11/pybind11.h>

namespace swiftshap {

void bind_forest(pybind11::module_& module);
void bind_explainers(pybind11::module_& module);
void bind_sampler(pybind11::module_& module);

}  // namespace swiftshap
