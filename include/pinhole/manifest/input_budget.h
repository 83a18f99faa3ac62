#pragma once

#include <atomic>
#include <cstddef>
#include <string>

#include "pinhole/base/strings.h"

namespace pinhole::manifest {

inline constexpr std::size_t max_input_bytes = std::size_t{256} << 20;
inline constexpr std::size_t max_input_values = 20'000'000;  ///< Keys count too.
inline constexpr std::size_t max_input_objects = 200'000;    ///< Documents, and the items of lists.

/// Bounds the memory of one run, which holds all its input. Values are counted as well as bytes, because text like
/// `[0,0,0]` takes 50 times its size once parsed. Any thread may use it. Each `take` returns whether all that was taken
/// so far is within the limits.
class InputBudget {
 public:
  bool take_bytes(std::size_t count) { return take(bytes_, count); }
  bool take_values(std::size_t count) { return take(values_, count); }
  bool take_objects(std::size_t count) { return take(objects_, count); }

  std::size_t values() const { return values_; }
  bool exceeded() const {
    return bytes_ > max_input_bytes || values_ > max_input_values || objects_ > max_input_objects;
  }
  std::string error() const {
    return text::cat("the input is over the limit of ",
                     bytes_ > max_input_bytes       ? text::cat(max_input_bytes >> 20, " MiB")
                     : objects_ > max_input_objects ? text::cat(max_input_objects, " documents and objects")
                                                    : text::cat(max_input_values, " keys and values"),
                     "; check it in parts, such as a namespace at a time");
  }

 private:
  bool take(std::atomic<std::size_t>& taken, std::size_t count) {
    taken += count;
    return !exceeded();
  }

  std::atomic<std::size_t> bytes_ = 0;
  std::atomic<std::size_t> values_ = 0;
  std::atomic<std::size_t> objects_ = 0;
};

}  // namespace pinhole::manifest
