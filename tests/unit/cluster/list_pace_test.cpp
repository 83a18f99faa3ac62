#include "pinhole/cluster/list_pace.h"

#include <doctest/doctest.h>

TEST_CASE("lists count as slow after two slow ones in a row, and for a minute") {
  using namespace std::chrono_literals;
  pinhole::cluster::ListPace pace;
  const pinhole::cluster::ListPace::Clock::time_point now(1h);
  for (const auto took : {90ms, 1ms, 90ms}) pace.note(took, now);
  CHECK_FALSE(pace.is_slow(now));
  pace.note(90ms, now);
  CHECK(pace.is_slow(now + 59s));
  CHECK_FALSE(pace.is_slow(now + 61s));
}
