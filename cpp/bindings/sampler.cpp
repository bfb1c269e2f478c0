#include "explain/sampling/sampler.h"

#include <algorithm>
#include <memory>

#include "bindings/arrays.h"
#include "bindings/bindings.h"

namespace swiftshap {
namespace {

template <class T>
const T* exactly(size_t size, py::handle array) {
  const auto view = view_of<T>(array);
  if (view.size() != size) throw std::invalid_argument("an array has the wrong size");
  return view.data();
}

RowTerms terms_of(const Output& output, size_t n_rows, py::handle shifts, py::handle labels) {
  const size_t size = n_rows * output.n_outputs();
  return {exactly<double>(size, shifts),
          output.needs_labels() ? exactly<double>(size, labels) : nullptr};
}

Chains chains_of(const Sampler& sampler, const py::tuple& arrays) {
  const auto weights = view_of<double>(arrays[0]);
  const size_t n_chains = 4 * weights.size();
  const size_t n_players = sampler.players().size();
  const auto* ranks = exactly<uint16_t>(n_chains * n_players, arrays[2]);
  if (!std::all_of(ranks, ranks + n_chains * n_players,
                   [&](size_t rank) { return rank >= 1 && rank <= n_players; })) {
    throw std::invalid_argument("a rank is out of range");
  }
  indices_of(arrays[1], sampler.background().rows().n_rows);
  return {weights, exactly<int32_t>(n_chains, arrays[1]), ranks,
          mapping_of(arrays[3], n_chains, n_players + 1).data()};
}

Output make_output(Transform transform, double scale, const Forest& forest) {
  return {transform, scale, forest.n_outputs(), kernels_for<double>(chosen_target()).sampling};
}

void means(const Output& self, py::handle raw, py::handle weights, const py::array& shifts,
           py::handle labels, py::array out, int n_threads) {
  const auto case_weights = view_of<double>(weights);
  const auto* cases = exactly<double>(case_weights.size() * self.n_outputs(), raw);
  const size_t n_rows = py::len(shifts);
  const RowTerms terms = terms_of(self, n_rows, shifts, labels);
  auto* results = output_of<double>(out, {n_rows, static_cast<size_t>(self.n_results())});
  const Control control = control_of(n_threads, Py_None);
  const py::gil_scoped_release released;
  self.means(cases, case_weights, terms, n_rows, results, control);
}

std::unique_ptr<Sampler> make_sampler(const std::shared_ptr<Background>& background,
                                      py::handle player_of_feature, const Output& output) {
  const Forest& forest = background->forest();
  if (!background->is_ready_for(forest) || forest.n_outputs() != output.n_outputs()) {
    throw std::invalid_argument("the background is incomplete, or the output is another forest's");
  }
  return std::make_unique<Sampler>(
      background, mapping_of(player_of_feature, forest.n_features(), INT32_MAX), output);
}

void moments(const Sampler& self, const py::array& matrix, py::handle columns, py::handle shifts,
             py::handle labels, const py::tuple& chain_arrays, py::array out, int n_threads) {
  const Rows rows = rows_of(matrix, columns, self.background().forest().n_features());
  const RowTerms terms = terms_of(self.output(), rows.n_rows, shifts, labels);
  const Chains chains = chains_of(self, chain_arrays);
  auto* results = output_of<double>(out, {rows.n_rows, kMoments, self.players().size(),
                                          static_cast<size_t>(self.output().n_results())});
  const Control control = control_of(n_threads, Py_None);
  const py::gil_scoped_release released;
  self.moments(rows, terms, chains, results, control);
}

}  // namespace

void bind_sampler(py::module_& module) {
  py::enum_<Transform>(module, "Transform")
      .value("identity", Transform::kIdentity)
      .value("logistic", Transform::kLogistic)
      .value("softmax", Transform::kSoftmax)
      .value("exp", Transform::kExp)
      .value("softplus", Transform::kSoftplus)
      .value("signed_square", Transform::kSignedSquare)
      .value("logistic_loss", Transform::kLogisticLoss)
      .value("softmax_loss", Transform::kSoftmaxLoss)
      .value("probability_loss", Transform::kProbabilityLoss);
  py::class_<Output>(module, "Output")
      .def(py::init(&make_output))
      .def("n_results", &Output::n_results)
      .def("means", means);
  py::class_<Sampler>(module, "Sampler")
      .def(py::init(&make_sampler))
      .def("players",
           [](const Sampler& self) {
             return py::array_t<int32_t>(std::ssize(self.players()), self.players().data());
           })
      .def("moments", moments);
}

}  // namespace swiftshap
