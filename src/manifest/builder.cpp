#include "builder.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <unordered_map>

#include "huge_pages.h"
#include "scalar.h"

namespace pinhole::manifest {
namespace {

using json::shared;
using json::View;
using rapidjson::SizeType;

// Threads share the InputBudget, so it is not asked for each value.
constexpr std::size_t values_taken_at_once = 4096;

[[noreturn]] void too_deep(std::size_t offset) {
  throw Problem{offset, text::cat("nesting is deeper than the limit of ", json::max_depth, " levels")};
}

Place place_at(std::size_t offset) { return {static_cast<std::uint32_t>(offset), static_cast<std::uint32_t>(offset)}; }

}  // namespace

void Builder::open(bool object, std::size_t offset, std::string_view anchor) {
  if (open_.size() == json::max_depth) too_deep(offset);
  if (expects_key()) throw Problem{offset, "a key must be text, not an object or a list"};
  open_.push_back({object, stack_.size(), offset, define(anchor)});
}

void Builder::close() {
  Open closed = open_.back();
  open_.pop_back();
  if (closed.merges) expand_merges(closed.first);
  auto& places = document_.places;
  auto& allocator = document_.content.allocator();
  Node node{json::Value(closed.object ? rapidjson::kObjectType : rapidjson::kArrayType), place_at(closed.offset)};
  node.place.children = static_cast<std::uint32_t>(places.size());

  const auto children = std::span(stack_).subspan(closed.first);
  if (closed.object) {
    refuse_repeated_keys(closed.first);
    node.value.MemberReserve(static_cast<SizeType>(children.size() / 2), allocator);
    for (std::size_t i = 0; i < children.size(); i += 2) {
      node.value.AddMember(children[i].value, children[i + 1].value, allocator);
      places.push_back({children[i].place.start, children[i + 1].place.value, children[i + 1].place.children});
    }
  } else {
    node.value.Reserve(static_cast<SizeType>(children.size()), allocator);
    for (auto& child : children) {
      node.value.PushBack(child.value, allocator);
      places.push_back(child.place);
    }
  }
  stack_.resize(closed.first);
  ++closed.extent.height;
  push(std::move(node), closed.extent, closed.anchor);
}

void Builder::string(std::string_view value, std::size_t offset, std::string_view anchor) {
  auto& node = stack_.emplace_back();
  node.value.SetString(value.data(), static_cast<SizeType>(value.size()), document_.content.allocator());
  node.place = place_at(offset);
  count(node, {1, value.size()}, anchor.empty() ? nullptr : define(anchor));
}

void Builder::scalar(json::Value value, std::size_t offset, std::string_view anchor) {
  if (value.IsDouble() && !std::isfinite(value.GetDouble())) {
    throw Problem{offset, "JSON has no infinity and no NaN; put the value in quotes"};
  }
  push({std::move(value), place_at(offset)}, {}, define(anchor));
}

void Builder::merge_key(std::size_t offset) {
  string("<<", offset);
  stack_.back().merges = open_.back().merges = true;
}

void Builder::alias(std::string_view anchor, std::size_t offset) {
  const auto found = anchors_.find(anchor);
  if (found == anchors_.end()) {
    throw Problem{offset, "this alias has no anchor above it in the same document; if it is text, put it in quotes"};
  }
  const auto& [node, extent, complete] = *found->second;
  if (!complete) throw Problem{offset, "this alias is inside its own anchor"};
  if (open_.size() + extent.height > json::max_depth) too_deep(offset);

  count_copy(extent, offset);
  aliased_nodes_ += extent.nodes;
  if (aliased_nodes_ > 1000 && aliased_nodes_ > 99 * written_nodes_) {
    throw Problem{offset, "aliases make up more than kubectl's limit of 99% of this document"};
  }
  Place place = node.place;
  place.start = static_cast<std::uint32_t>(offset);
  push({shared(node.value), place}, extent, nullptr);
}

Document Builder::finish(std::string_view text) {
  take_values(written_nodes_ % values_taken_at_once, offset_of(source_, text));
  document_.text = text;
  document_.root = place_at(static_cast<std::size_t>(text.data() - source_.text().data()));
  if (!stack_.empty()) {
    document_.content.root() = stack_.front().value;
    document_.root = stack_.front().place;
  }
  return std::move(document_);
}

Builder::Anchored* Builder::define(std::string_view anchor) {
  if (anchor.empty()) return nullptr;
  auto& slot = anchors_[std::string(anchor)];
  if (slot && !slot->complete) redefined_.push_back(std::move(slot));
  slot = std::make_unique<Anchored>();
  return slot.get();
}

void Builder::take_values(std::size_t count, std::size_t offset) {
  if (!budget_.take_values(count)) throw Problem{offset, budget_.error()};
  constexpr std::size_t values_worth_huge_pages = 50'000;
  if (budget_.values() > values_worth_huge_pages) prefer_huge_pages_after(document_.content.allocator().Malloc(1));
}

[[gnu::always_inline]] inline void Builder::count(const Node& node, const Extent& extent, Anchored* anchor) {
  if (++written_nodes_ % values_taken_at_once == 0) take_values(values_taken_at_once, node.place.start);
  if (anchor != nullptr) *anchor = {{shared(node.value), node.place}, extent, true};
  if (open_.empty()) return;
  auto& parent = open_.back().extent;
  parent = {parent.nodes + extent.nodes, parent.bytes + extent.bytes, std::max(parent.height, extent.height)};
}

void Builder::push(Node&& node, const Extent& extent, Anchored* anchor) {
  count(node, extent, anchor);
  if (!node.value.IsString()) {
    if (expects_key()) make_key(node);
    if (node.value.IsDouble()) node.value = number(node.value.GetDouble());
  }
  stack_.push_back(std::move(node));
}

void Builder::count_copy(const Extent& extent, std::size_t offset) {
  document_.alias_bytes += extent.nodes * sizeof(json::Value) + extent.bytes;
  if (document_.alias_bytes > max_alias_bytes) {
    throw Problem{offset, text::cat("aliases add more than the limit of ", max_alias_bytes >> 20, " MiB")};
  }
}

void Builder::make_key(Node& node) {
  if (!node.value.IsBool() && !node.value.IsNumber()) {
    throw Problem{node.place.start, "a key must be text, not null, an object or a list"};
  }
  const auto key = key_text(node.value);
  node.value.SetString(key.data(), static_cast<SizeType>(key.size()), document_.content.allocator());
}

// As keys and values. Of several objects, the first that has a key gives it.
std::vector<Builder::Node> Builder::members_to_merge(const Node& from) const {
  std::vector<Node> members;
  std::set<std::string_view> taken;
  const auto take = [&](const json::Value& object, Place place) {
    if (!object.IsObject()) throw Problem{from.place.start, "<< needs an object, or a list of objects"};
    auto child = place.children;
    for (const auto& member : object.GetObject()) {
      const Place written = document_.places[child++];
      if (!taken.insert(View::text_of(member.name)).second) continue;
      members.push_back({shared(member.name), written});
      members.push_back({shared(member.value), written});
    }
  };
  const bool is_alias = from.place.start != from.place.value;
  if (from.value.IsArray() && !is_alias) {
    for (SizeType i = 0; i < from.value.Size(); ++i) take(from.value[i], document_.places[from.place.children + i]);
  } else {
    take(from.value, from.place);
  }
  return members;
}

// A key below a merge overrides it. kubectl also lets a merge override a key above it, against YAML's own rule.
void Builder::expand_merges(std::size_t first) {
  struct Slot {
    std::size_t index;
    bool merged;
  };
  std::vector<Node> members;
  std::map<std::string, Slot> slots;
  const auto set = [&](Node& key, Node& value, const Node* merge) {
    const auto [found, added] =
        slots.try_emplace(std::string(View::text_of(key.value)), Slot{members.size(), merge != nullptr});
    auto& [index, merged] = found->second;
    if (added || (merge == nullptr && !merged)) {
      members.push_back(std::move(key));
      members.push_back(std::move(value));
    } else if (merge == nullptr) {
      members[index] = std::move(key);
      members[index + 1] = std::move(value);
      merged = false;
    } else if (View(&value.value, nullptr) != View(&members[index + 1].value, nullptr)) {
      throw Problem{merge->place.start,
                    text::cat("kubectl would let this << override the key on line ",
                              source_.position(members[index].place.start).line, "; put a single << above all keys")};
    }
  };
  for (auto i = first; i < stack_.size(); i += 2) {
    if (!stack_[i].merges) {
      set(stack_[i], stack_[i + 1], nullptr);
      continue;
    }
    auto merged = members_to_merge(stack_[i + 1]);
    count_copy({merged.size()}, stack_[i].place.start);
    for (std::size_t j = 0; j < merged.size(); j += 2) set(merged[j], merged[j + 1], &stack_[i]);
  }
  stack_.resize(first);
  std::ranges::move(members, std::back_inserter(stack_));
}

void Builder::refuse_repeated_keys(std::size_t first) const {
  const auto key = [&](std::size_t i) { return View::text_of(stack_[i].value); };
  const auto repeated = [&](std::size_t earlier, std::size_t later) {
    return Problem{stack_[later].place.start,
                   text::cat("duplicate key: kubectl would drop the one on line ",
                             source_.position(stack_[earlier].place.start).line, "; keep one of them")};
  };
  constexpr std::size_t few_keys = 16;
  if (stack_.size() - first <= 2 * few_keys) {
    for (auto later = first + 2; later < stack_.size(); later += 2) {
      for (auto earlier = first; earlier < later; earlier += 2) {
        if (key(earlier) == key(later)) throw repeated(earlier, later);
      }
    }
    return;
  }
  std::unordered_map<std::string_view, std::size_t> seen;
  for (auto i = first; i < stack_.size(); i += 2) {
    if (const auto [found, added] = seen.try_emplace(key(i), i); !added) throw repeated(found->second, i);
  }
}

}  // namespace pinhole::manifest
