#include "forest/forest.h"

#include <memory>

#include "bindings/arrays.h"
#include "bindings/bindings.h"
#include "explain/predict.h"

namespace swiftshap {
namespace {

using namespace py::literals;

/// Converts arrays to the engine's types, and keeps them alive while it reads them.
class Converted {
 public:
  template <class T>
  std::span<const T> view(const py::object& object) {
    // Without forcecast, a cast that could lose information is an error.
    const Contiguous<T> array(object);
    kept_.append(array);
    return view_of<T>(array);
  }

 private:
  py::list kept_;
};

std::shared_ptr<Forest> make_forest(const py::object& nodes, const py::object& tree_starts,
                                    const py::object& tree_output, const py::object& intercept,
                                    double leaf_scale, int n_features, bool float32_input,
                                    double missing_value, double zero_band,
                                    bool negative_fraction_is_category_zero) {
  const py::array value = nodes.attr("value");
  if (value.ndim() != 2) throw std::invalid_argument("value must have two dimensions");
  Converted converted;
  const ForestArrays arrays{
      .left = converted.view<int32_t>(nodes.attr("left")),
      .right = converted.view<int32_t>(nodes.attr("right")),
      .feature = converted.view<int32_t>(nodes.attr("feature")),
      .threshold = converted.view<double>(nodes.attr("threshold")),
      .flags = converted.view<uint8_t>(nodes.attr("flags")),
      .cover = converted.view<double>(nodes.attr("cover")),
      .value = converted.view<double>(value),
      .leaf_width = static_cast<size_t>(value.shape(1)),
      .category_starts = converted.view<int64_t>(nodes.attr("category_starts")),
      .categories = converted.view<int32_t>(nodes.attr("categories")),
      .tree_starts = converted.view<int64_t>(tree_starts),
      .tree_output = converted.view<int32_t>(tree_output),
      .intercept = converted.view<double>(intercept),
      .leaf_scale = leaf_scale,
      .n_features = n_features,
      .input = {float32_input, missing_value, zero_band, negative_fraction_is_category_zero},
  };
  const py::gil_scoped_release released;
  return std::make_shared<Forest>(arrays);
}

void predict_into(const Forest& forest, const py::array& matrix, py::handle columns, py::array out,
                  int n_threads) {
  const Rows rows = rows_of(matrix, columns, forest.n_features());
  auto* results = output_of<double>(out, {rows.n_rows, static_cast<size_t>(forest.n_outputs())});
  const Control control = control_of(n_threads, Py_None);
  const py::gil_scoped_release released;
  predict(forest, rows, results, control);
}

}  // namespace

void bind_forest(py::module_& module) {
  py::class_<Forest, std::shared_ptr<Forest>>(module, "Forest")
      .def(py::init(&make_forest), py::kw_only(), "nodes"_a, "tree_starts"_a, "tree_output"_a,
           "intercept"_a, "leaf_scale"_a, "n_features"_a, "float32_input"_a, "missing_value"_a,
           "zero_band"_a, "negative_fraction_is_category_zero"_a)
      .def("predict", predict_into);
}

}  // namespace swiftshap
