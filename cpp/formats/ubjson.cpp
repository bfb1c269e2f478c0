#include <pybind11/numpy.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "formats/formats.h"

namespace py = pybind11;

namespace swiftshap {
namespace {

constexpr int kMaxDepth = 32;  // A model has 8 levels.

template <class T>
T from_big_endian(const char* bytes) {
  std::array<char, sizeof(T)> copy{};
  std::copy_n(bytes, sizeof(T), copy.begin());
  if (std::endian::native == std::endian::little) std::reverse(copy.begin(), copy.end());
  return std::bit_cast<T>(copy);
}

// NOLINTBEGIN(misc-no-recursion): kMaxDepth bounds it
class Parser {
 public:
  Parser(std::string_view data, py::object owner) : owner_(std::move(owner)), data_(data) {}

  py::object document() {
    py::object root = value(0);
    if (data_.find_first_not_of(" \t\n\v\f\r", at_) != std::string_view::npos) {
      refuse("more data follows the model");
    }
    return root;
  }

 private:
  [[noreturn]] void refuse(const char* fault) const {
    throw std::invalid_argument(std::string(fault) + " at byte " + std::to_string(at_));
  }

  /// The only way to the data: the next `count` items of `size` bytes each.
  const char* take(uint64_t count, size_t size = 1) {
    if (count > (data_.size() - at_) / size) refuse("the data ends within the value");
    return data_.data() + std::exchange(at_, at_ + count * size);
  }

  bool skip(char marker) {
    const bool is_next = at_ < data_.size() && data_[at_] == marker;
    at_ += is_next ? 1 : 0;
    return is_next;
  }

  uint64_t length() {
    if (!skip('L')) refuse("no length");
    return from_big_endian<uint64_t>(take(sizeof(uint64_t)));
  }

  uint64_t item_count() {
    if (!skip('#')) refuse("no list length");
    return length();
  }

  std::string_view text() {
    const uint64_t size = length();
    return {take(size), static_cast<size_t>(size)};
  }

  /// Calls `read` with a zero of the type that the next byte names.
  template <class Read>
  py::object with_number_type(Read read) {
    if (skip('i')) return read(int8_t{});
    if (skip('U')) return read(uint8_t{});
    if (skip('I')) return read(int16_t{});
    if (skip('l')) return read(int32_t{});
    if (skip('L')) return read(int64_t{});
    if (skip('d')) return read(float{});
    if (skip('D')) return read(double{});
    refuse("unknown type");
  }

  py::object value(int depth) {
    if (depth > kMaxDepth) refuse("it is nested too deeply");
    if (skip('[')) return skip('$') ? typed_array() : list(depth + 1);
    if (skip('{')) return object(depth + 1);
    if (skip('S')) return py::str(text());
    if (skip('T')) return py::bool_(true);
    if (skip('F')) return py::bool_(false);
    if (skip('Z')) return py::none();
    return with_number_type(
        [this]<class T>(T) { return py::cast(from_big_endian<T>(take(sizeof(T)))); });
  }

  py::object object(int depth) {
    py::dict members;
    while (!skip('}')) {
      const std::string_view name = text();
      py::object& key = keys_[name];
      if (!key) key = py::str(name);
      members[key] = value(depth);
    }
    return members;
  }

  py::object list(int depth) {
    py::list items;
    // Every item takes a byte at least, so a false count soon fails.
    for (uint64_t left = item_count(); left > 0; --left) items.append(value(depth));
    return items;
  }

  py::object typed_array() {
    return with_number_type([this]<class T>(T) -> py::object {
      const uint64_t count = item_count();
      if (count == 0) return empty_;
      const char* bytes = take(count, sizeof(T));
      py::object& dtype = dtypes_[py::format_descriptor<T>::c];
      if (!dtype) dtype = py::dtype::of<T>().attr("newbyteorder")(">");
      return py::array(dtype, static_cast<py::ssize_t>(count), bytes, owner_);
    });
  }

  /// Keeps `data_` alive and in place for as long as any array views it.
  py::object owner_;
  std::string_view data_;
  size_t at_ = 0;
  /// Every tree repeats the same keys and types.
  std::unordered_map<std::string_view, py::object> keys_;
  std::unordered_map<char, py::object> dtypes_;
  /// Its type widens no other when arrays are joined.
  py::object empty_ = py::array_t<int8_t>(0);
};
// NOLINTEND(misc-no-recursion)

}  // namespace

py::object parse_ubjson(const py::buffer& data) {
  const py::buffer_info bytes = data.request();
  if (bytes.ndim != 1 || bytes.itemsize != 1 || bytes.strides[0] != 1) {
    throw py::type_error("expected contiguous bytes");
  }
  const std::string_view view(static_cast<const char*>(bytes.ptr), bytes.size);
  return Parser(view, py::memoryview(data)).document();
}

}  // namespace swiftshap
