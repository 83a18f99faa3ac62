#include "pinhole/base/numbers.h"

#include <cmath>
#include <cstdio>
#include <limits>

namespace pinhole::text {

// std::to_chars does the same, but its tables would add 139 KB to the image.
template <std::floating_point Number>
std::string shortest_decimal(Number value, Notation notation) {
  const char* format = notation == Notation::fixed ? "%.*Lf" : "%.*Le";
  // What reads back as a power of two reaches twice as far above it as below, so its middle is tried too.
  const long double middle = value * (1.0L + std::numeric_limits<Number>::epsilon() / 8);
  char digits[400];
  for (int precision = 0;; ++precision) {
    for (const auto near : {static_cast<long double>(value), middle}) {
      char* end = digits + std::snprintf(digits, sizeof digits, format, precision, near);
      Number read = 0;
      std::from_chars(digits, end, read);
      if (read == value || !std::isfinite(value)) return {digits, end};
    }
  }
}

template std::string shortest_decimal(float, Notation);
template std::string shortest_decimal(double, Notation);

}  // namespace pinhole::text
