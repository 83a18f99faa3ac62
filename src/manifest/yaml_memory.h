#pragma once

#include <cstddef>

namespace pinhole::manifest {

/// Serves libyaml's small allocations on this thread while it lives, so it must outlive the parser and its events.
/// libyaml allocates and frees four strings for each scalar, which with malloc takes a sixth of the time to parse.
/// Only the static build sends libyaml's calls here (cmake/Dependencies.cmake), so sanitizers see every allocation.
class YamlMemory {
 public:
  YamlMemory();
  YamlMemory(const YamlMemory&) = delete;
  ~YamlMemory();

  /// As malloc, realloc and free. What does not fit is passed on to those.
  void* allocate(std::size_t size);
  void* resize(void* memory, std::size_t size);
  void release(void* memory);

 private:
  union Block {
    Block* next_free;
    alignas(std::max_align_t) char bytes[256];
  };

  bool owns(const void* memory) const;

  Block blocks_[32];
  Block* free_ = nullptr;
};

}  // namespace pinhole::manifest
