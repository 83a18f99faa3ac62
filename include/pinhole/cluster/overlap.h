#pragma once

#include <cstddef>
#include <functional>
#include <future>

/// Lets requests that do not depend on each other wait for the API server together.
namespace pinhole::cluster {

/// Starts `work` on a thread of its own. If none can be made, it runs when the result is asked for.
std::future<void> in_background(std::function<void()> work);

/// See policy::RightsState::overlap. Safe from any thread.
void overlap(std::size_t count, const std::function<bool(std::size_t)>& ask);

}  // namespace pinhole::cluster
