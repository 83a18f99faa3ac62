#include "suggest/least_pointers.h"

#include <algorithm>

#include "suggest/needs.h"

namespace pinhole::offline {
namespace {

// Consumers with the same signature look alike to every selector that survives an upgrade.
std::string signature_of(const Consumer& consumer) {
  auto signature = consumer.account;
  for (const auto& label : consumer.labels)
    signature += text::cat(',', label.key, label.lasts ? "=" + label.value : "");
  return signature;
}

/// Consumers that look alike get what any of them needs. Each distinct set of needs has a number.
struct SharedNeeds {
  struct Group {
    Needs needs;
    std::size_t id = 0;
  };

  explicit SharedNeeds(std::span<const Consumer> consumers) {
    for (const auto& consumer : consumers) {
      auto& group = by_signature[signature_of(consumer)];
      group.needs.insert(consumer.needs.begin(), consumer.needs.end());
      of_consumer.push_back(&group);
    }
    std::map<std::string, std::size_t> numbers;
    for (auto& [signature, group] : by_signature) {
      drop_covered(group.needs);
      std::string lines;
      for (const auto& [line, reason] : group.needs) lines += line.str() + '\n';
      group.id = numbers.try_emplace(std::move(lines), numbers.size()).first->second;
    }
    for (const auto* group : of_consumer) ids.push_back(group->id);
  }

  std::map<std::string, Group> by_signature;
  std::vector<const Group*> of_consumer;
  std::vector<std::size_t> ids;
};

// Selectors may overlap, so a consumer can get one key from two pointers. This drops the lines that are then redundant.
void drop_spare_lines(std::vector<SuggestedPointer>& pointers, std::span<const Consumer> consumers) {
  std::vector<std::vector<const SuggestedPointer*>> binding(consumers.size());
  for (const auto& pointer : pointers) {
    for (const auto index : pointer.bound) binding[index].push_back(&pointer);
  }
  for (auto& pointer : pointers) {
    Needs kept;
    for (const auto index : pointer.bound) {
      for (const auto& [key, reason] : consumers[index].needs) {
        const auto gives_it_too = [&](const SuggestedPointer* other) {
          return other != &pointer && covers(other->lines, key);
        };
        if (std::ranges::any_of(binding[index], gives_it_too)) continue;
        if (covers(pointer.lines, key)) kept.emplace(key, reason);
      }
    }
    drop_covered(kept);
    pointer.lines = std::move(kept);
  }
  std::erase_if(pointers, [](const SuggestedPointer& pointer) { return pointer.lines.empty(); });
}

}  // namespace

bool covers(const Needs& lines, const pointer::Grant& key) {
  return lines.contains(key) || lines.contains({key.secret, std::string(workload::every_key)});
}

std::vector<SuggestedPointer> least_pointers(std::span<const Consumer> consumers) {
  const SharedNeeds shared(consumers);
  const SelectorSearch search(consumers, shared.ids);
  std::vector<SuggestedPointer> pointers;
  std::vector<bool> served(consumers.size());
  for (std::size_t index = 0; index < consumers.size(); ++index) {
    if (served[index] || consumers[index].needs.empty()) continue;
    auto conditions = search.shortest_for(index);
    auto bound = search.matching(conditions);
    for (const auto other : bound) served[other] = served[other] || shared.ids[other] == shared.ids[index];
    pointers.push_back({&consumers[index], std::move(conditions), shared.of_consumer[index]->needs, std::move(bound)});
  }
  drop_spare_lines(pointers, consumers);
  return pointers;
}

}  // namespace pinhole::offline
