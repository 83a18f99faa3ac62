#include "scalar.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "pinhole/base/numbers.h"

namespace pinhole::manifest {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

template <std::size_t... sizes>
bool is_one_of(std::string_view word, const char (&... words)[sizes]) {
  return ((word == std::string_view(words, sizes - 1)) || ...);
}

// Removes a sign, and says whether it was a minus.
bool take_sign(std::string_view& digits) {
  const bool negative = digits.starts_with('-');
  if (negative || digits.starts_with('+')) digits.remove_prefix(1);
  return negative;
}

int take_base(std::string_view& digits) {
  if (digits.size() < 2 || digits[0] != '0') return 10;
  const auto letter = digits[1] | 0x20;
  if (letter != 'x' && letter != 'o' && letter != 'b') return 8;
  digits.remove_prefix(2);
  return letter == 'x' ? 16 : letter == 'o' ? 8 : 2;
}

std::optional<json::Value> resolve_integer(std::string_view written) {
  auto digits = written;
  bool negative = take_sign(digits);
  const int base = take_base(digits);
  if (written.starts_with("0b")) negative = take_sign(digits);
  std::uint64_t magnitude = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), magnitude, base);
  if (error != std::errc() || end != digits.end()) return std::nullopt;
  if (magnitude <= std::uint64_t{std::numeric_limits<std::int64_t>::max()} + (negative ? 1 : 0)) {
    return json::Value(static_cast<std::int64_t>(negative ? 0 - magnitude : magnitude));
  }
  if (!is_digit(written[0])) return std::nullopt;
  return json::Value(static_cast<double>(magnitude));
}

std::optional<json::Value> resolve_float(std::string_view digits) {
  const bool negative = take_sign(digits);
  if (digits.empty() || (!is_digit(digits[0]) && digits[0] != '.')) return std::nullopt;
  double value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
  const bool underflows = error == std::errc::result_out_of_range && digits.find('-') != std::string_view::npos;
  if ((error != std::errc() && !underflows) || end != digits.end()) return std::nullopt;
  return json::Value(negative ? -value : value);
}

std::optional<json::Value> resolve_number(std::string_view plain) {
  auto word = plain;
  const bool negative = take_sign(word);
  if (is_one_of(word, ".inf", ".Inf", ".INF")) return json::Value(negative ? -HUGE_VAL : HUGE_VAL);
  if (is_one_of(plain, ".nan", ".NaN", ".NAN")) return json::Value(std::nan(""));

  std::string digits;
  for (std::size_t i = 0; i < plain.size(); ++i) {
    if (plain[i] != '_') {
      digits += plain[i];
    } else if (plain[0] == '.' && (!is_digit(plain[i - 1]) || i + 1 == plain.size() || !is_digit(plain[i + 1]))) {
      return std::nullopt;  // After a leading point, Go's own syntax applies.
    }
  }
  if (auto integer = resolve_integer(digits)) return integer;
  return resolve_float(digits);
}

}  // namespace

std::optional<json::Value> resolve(std::string_view plain) {
  if (plain.empty()) return json::Value();
  if (is_digit(plain[0]) || plain[0] == '-' || plain[0] == '+' || plain[0] == '.') return resolve_number(plain);
  if (plain.size() > 5) return std::nullopt;
  if (is_one_of(plain, "y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "true", "True", "TRUE")) {
    return json::Value(true);
  }
  if (is_one_of(plain, "n", "N", "no", "No", "NO", "off", "Off", "OFF", "false", "False", "FALSE")) {
    return json::Value(false);
  }
  if (is_one_of(plain, "~", "null", "Null", "NULL")) return json::Value();
  return std::nullopt;
}

json::Value number(double value) {
  const bool whole = std::abs(value) <= 0x1p53 && value == std::trunc(value);
  return whole ? json::Value(static_cast<std::int64_t>(value)) : json::Value(value);
}

std::string key_text(const json::Value& scalar) {
  if (scalar.IsBool()) return scalar.GetBool() ? "true" : "false";
  if (scalar.IsInt64()) return std::to_string(scalar.GetInt64());
  const auto narrow = static_cast<float>(scalar.GetDouble());
  const bool fixed = narrow == 0 || (std::abs(narrow) >= 1e-4F && std::abs(narrow) < 1e6F);
  return text::shortest_decimal(narrow, fixed ? text::Notation::fixed : text::Notation::scientific);
}

}  // namespace pinhole::manifest
