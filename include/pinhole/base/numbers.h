#pragma once

#include <charconv>
#include <concepts>
#include <optional>
#include <string>
#include <string_view>

namespace pinhole::text {

/// Absent unless all of `digits` is one number that fits the type. A minus is read, but no plus, blank or prefix.
template <std::integral Number>
std::optional<Number> parse_integer(std::string_view digits, int base = 10) {
  Number number = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number, base);
  return error == std::errc() && end == digits.end() ? std::optional(number) : std::nullopt;
}

enum class Notation { fixed, scientific };

/// With the fewest digits that read back as `value`, which is a float or a double.
template <std::floating_point Number>
std::string shortest_decimal(Number value, Notation notation);

}  // namespace pinhole::text
