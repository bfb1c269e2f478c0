#include <memory>

#include "bindings/arrays.h"
#include "bindings/bindings.h"
#include "explain/explainer.h"

namespace swiftshap {
namespace {

/// Unpacks the tuple that every method takes first, which keeps its items alive for the call.
template <class T>
Request request_of(const Explainer<T>& explainer, const py::tuple& call) {
  const size_t n_players = explainer.n_players();
  return {.rows = rows_of(call[0].cast<py::array>(), call[1], explainer.forest().n_features()),
          .positions = mapping_of(call[2], n_players, n_players).data(),
          .check_additivity = call[3].cast<bool>(),
          .control = control_of(call[4].cast<int>(), call[5])};
}

template <class T>
void values(const Explainer<T>& self, const py::tuple& call, py::array out, bool banzhaf) {
  const Request request = request_of(self, call);
  const size_t n_players = self.n_players();
  T* results = output_of<T>(out, {request.rows.n_rows, n_players, self.expected().size()});
  const py::gil_scoped_release released;
  self.values(request, banzhaf ? Index::kBanzhaf : Index::kShapley, results);
}

template <class T>
void interactions(const Explainer<T>& self, const py::tuple& call, py::array out) {
  const Request request = request_of(self, call);
  const size_t n_players = self.n_players();
  T* results =
      output_of<T>(out, {request.rows.n_rows, n_players, n_players, self.expected().size()});
  const py::gil_scoped_release released;
  self.interactions(request, results);
}

template <class T>
void pair_values(const Explainer<T>& self, const py::tuple& call, py::array out, py::handle pairs) {
  const Request request = request_of(self, call);
  const auto wanted = indices_of(pairs, self.n_players());
  T* results = output_of<T>(out, {request.rows.n_rows, wanted.size() / 2, self.expected().size()});
  const py::gil_scoped_release released;
  self.pair_values(request, wanted, results);
}

template <class T>
void add_interaction_magnitudes(const Explainer<T>& self, const py::tuple& call, py::array out) {
  const Request request = request_of(self, call);
  const size_t n_players = self.n_players();
  auto* results = output_of<double>(out, {n_players, n_players, self.expected().size()});
  const py::gil_scoped_release released;
  self.add_interaction_magnitudes(request, results);
}

template <class T>
std::unique_ptr<Explainer<T>> make_explainer(const std::shared_ptr<Forest>& forest, int n_players,
                                             py::handle player_of_feature,
                                             const std::shared_ptr<Background>& background,
                                             bool only_covers, int n_threads) {
  const Players players{n_players, mapping_of(player_of_feature, forest->n_features(), n_players)};
  if (players.of_feature.empty() && n_players != forest->n_features()) {
    throw std::invalid_argument("without groups, each feature is a player");
  }
  if (background && !background->is_ready_for(*forest)) {
    throw std::invalid_argument("the background is incomplete, or is another forest's");
  }
  const Control control = control_of(n_threads, Py_None);
  const Target target = chosen_target();
  const py::gil_scoped_release released;
  return std::make_unique<Explainer<T>>(forest, players, Absence{background, only_covers}, target,
                                        control);
}

std::shared_ptr<Background> make_background(const std::shared_ptr<Forest>& forest, size_t n_rows,
                                            py::handle weights) {
  return std::make_shared<Background>(
      forest, n_rows, weights.is_none() ? std::span<const double>() : view_of<double>(weights));
}

void append(Background& self, const py::array& matrix, py::handle columns, int n_threads) {
  const Rows rows = rows_of(matrix, columns, self.forest().n_features());
  const Control control = control_of(n_threads, Py_None);
  const py::gil_scoped_release released;
  self.append(rows, control);
}

template <class T>
void bind_explainer(py::module_& module, const char* name) {
  py::class_<Explainer<T>>(module, name)
      .def(py::init(&make_explainer<T>))
      .def("expected",
           [](const Explainer<T>& self) {
             return py::array_t<double>(std::ssize(self.expected()), self.expected().data());
           })
      .def("values", values<T>)
      .def("interactions", interactions<T>)
      .def("pair_values", pair_values<T>)
      .def("add_interaction_magnitudes", add_interaction_magnitudes<T>);
}

}  // namespace

void bind_explainers(py::module_& module) {
  py::class_<Background, std::shared_ptr<Background>>(module, "Background")
      .def(py::init(&make_background))
      .def("append", append);
  bind_explainer<float>(module, "Explainer32");
  bind_explainer<double>(module, "Explainer64");
}

}  // namespace swiftshap
