#include "pinhole/cluster/overlap.h"

#include <latch>
#include <vector>

#include "support/json.h"

using namespace pinhole;

TEST_CASE("overlap asks for each index once, several at a time") {
  std::latch together(4);
  std::vector<int> asked(20);
  cluster::overlap(asked.size(), [&](std::size_t index) {
    if (index < 4) together.arrive_and_wait();
    return ++asked[index] > 0;
  });
  CHECK(asked == std::vector<int>(20, 1));
}

TEST_CASE("a second caller asks in order on its own thread, until it is told to stop") {
  std::vector<std::size_t> asked;
  cluster::overlap(1, [&](std::size_t) {
    cluster::in_background([&] {
      cluster::overlap(5, [&](std::size_t index) {
        asked.push_back(index);
        return index < 2;
      });
    }).get();
    return true;
  });
  CHECK(asked == std::vector<std::size_t>{0, 1, 2});
}
