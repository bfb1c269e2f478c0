#include <pybind11/numpy.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "formats/formats.h"

namespace py = pybind11;

namespace swiftshap {
namespace {

/// Reads the number that starts at `at`, and returns where it ends: at `at` if there is none.
const char* read_number(const char* at, const char* end, int64_t& number) {
  const auto [stop, error] = std::from_chars(at, end, number);
  return error == std::errc{} ? stop : at;
}

const char* read_number(const char* at, [[maybe_unused]] const char* end, double& number) {
#ifdef __cpp_lib_to_chars
  if (const auto [stop, error] = std::from_chars(at, end, number); error == std::errc{}) {
    return stop;
  }
#endif
  // Slower, but present everywhere, and it rounds what is out of range to zero or infinity.
  // It stops at `end` because Python's strings end in a null.
  char* stop = nullptr;
  number = PyOS_string_to_double(at, &stop, nullptr);
  PyErr_Clear();
  return stop;
}

template <class T>
void read_line(std::string_view line, std::span<T> numbers) {
  const char* at = line.data();
  const char* end = at + line.size();
  for (T& number : numbers) {
    const char* stop = read_number(at, end, number);
    if (stop == at || (stop != end && *stop != ' ')) throw std::invalid_argument("not a number");
    at = stop == end ? end : stop + 1;
  }
}

template <class T>
py::tuple parse_lines(const py::list& lines) {
  const py::tuple kept(lines);  // The views below point into its strings.
  std::vector<std::string_view> texts;
  std::vector<int64_t> counts;
  py::ssize_t total = 0;
  for (const py::handle line : kept) {
    py::ssize_t size = 0;
    const char* text = PyUnicode_AsUTF8AndSize(line.ptr(), &size);
    if (text == nullptr) throw py::error_already_set();
    texts.emplace_back(text, size);
    total += counts.emplace_back(size == 0 ? 0 : std::count(text, text + size, ' ') + 1);
  }
  py::array_t<T> numbers(total);
  T* next = numbers.mutable_data();
  for (size_t i = 0; i < texts.size(); ++i) {
    read_line(texts[i], std::span<T>(next, counts[i]));
    next += counts[i];
  }
  return py::make_tuple(numbers, py::array_t<int64_t>(std::ssize(counts), counts.data()));
}

}  // namespace

py::dict split_fields(std::string_view text) {
  std::unordered_map<std::string_view, py::list> values_of_key;
  for (size_t start = 0; start < text.size();) {
    const std::string_view line = text.substr(start, text.find('\n', start) - start);
    const std::string_view key = line.substr(0, line.find('='));
    values_of_key[key].append(py::str(line.substr(std::min(key.size() + 1, line.size()))));
    start += line.size() + 1;
  }
  py::dict fields;
  for (const auto& [key, values] : values_of_key) fields[py::str(key)] = values;
  return fields;
}

py::tuple parse_integer_lines(const py::list& lines) { return parse_lines<int64_t>(lines); }
py::tuple parse_float_lines(const py::list& lines) { return parse_lines<double>(lines); }

}  // namespace swiftshap
