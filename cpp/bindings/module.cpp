#include <pybind11/pybind11.h>

#include "bindings/bindings.h"
#include "formats/formats.h"
#include "parallel/cpu_count.h"
#include "simd/target.h"

namespace py = pybind11;

PYBIND11_MODULE(_core, module) {
  using namespace swiftshap;
  module.attr("__version__") = SWIFTSHAP_VERSION;
  module.def("available_cpus", available_cpus);
  module.def("chosen_simd", [] { return name_of(chosen_target()); });
  module.def("supported_simd", [] {
    py::list names;
    for (const Target target : supported_targets()) names.append(name_of(target));
    return names;
  });
  module.def("parse_ubjson", parse_ubjson);
  module.def("split_fields", split_fields);
  module.def("parse_integer_lines", parse_integer_lines);
  module.def("parse_float_lines", parse_float_lines);
  bind_forest(module);
  bind_explainers(module);
  bind_sampler(module);
}
