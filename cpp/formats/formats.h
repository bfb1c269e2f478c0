// The syntax of saved models, read into Python objects. The loaders give those their meaning.
// Input is untrusted: any fault throws std::invalid_argument.
#pragma once

#include <pybind11/pybind11.h>

#include <string_view>

namespace swiftshap {

/// Universal Binary JSON as XGBoost writes it, where every length is a 64-bit integer.
/// Like `json.loads`, except that typed arrays become big-endian NumPy views of `data`.
pybind11::object parse_ubjson(const pybind11::buffer& data);

/// Splits lines of the form "key=value". A line without "=" is a key with an empty value.
/// @returns For each key, a list of its values in order.
pybind11::dict split_fields(std::string_view text);

/// Reads strings of numbers that are separated by single spaces.
/// @returns An array of all the numbers, and an array of how many each line holds.
pybind11::tuple parse_integer_lines(const pybind11::list& lines);
pybind11::tuple parse_float_lines(const pybind11::list& lines);

}  // namespace swiftshap
