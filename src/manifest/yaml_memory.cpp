#include "yaml_memory.h"

#include <cstdint>
#include <cstdlib>
#include <cstring>

namespace pinhole::manifest {
namespace {

thread_local YamlMemory* memory_in_use = nullptr;

}  // namespace

YamlMemory::YamlMemory() {
  for (auto& block : blocks_) release(&block);
  memory_in_use = this;
}

YamlMemory::~YamlMemory() { memory_in_use = nullptr; }

bool YamlMemory::owns(const void* memory) const {
  return reinterpret_cast<std::uintptr_t>(memory) - reinterpret_cast<std::uintptr_t>(blocks_) < sizeof blocks_;
}

void* YamlMemory::allocate(std::size_t size) {
  if (size > sizeof(Block) || free_ == nullptr) return std::malloc(size);
  Block* block = free_;
  free_ = block->next_free;
  return block;
}

void* YamlMemory::resize(void* memory, std::size_t size) {
  if (!owns(memory)) return std::realloc(memory, size);
  if (size <= sizeof(Block)) return memory;
  void* larger = std::malloc(size);
  if (larger == nullptr) return nullptr;
  std::memcpy(larger, memory, sizeof(Block));
  release(memory);
  return larger;
}

void YamlMemory::release(void* memory) {
  if (!owns(memory)) return std::free(memory);
  auto* block = static_cast<Block*>(memory);
  block->next_free = free_;
  free_ = block;
}

extern "C" {
void* pinhole_yaml_malloc(std::size_t size) { return memory_in_use->allocate(size); }
void* pinhole_yaml_realloc(void* memory, std::size_t size) { return memory_in_use->resize(memory, size); }
void pinhole_yaml_free(void* memory) { memory_in_use->release(memory); }
}

}  // namespace pinhole::manifest
