#include "pinhole/json/patch.h"

#include <rapidjson/pointer.h>

#include <algorithm>
#include <ranges>
#include <span>

namespace pinhole::json {
namespace {

bool take(Document& document, std::string_view path, Value& taken) {
  const rapidjson::Pointer place(path.data(), path.size());
  Value* found = place.IsValid() ? place.Get(document.root()) : nullptr;
  if (found == nullptr) return false;
  taken.Swap(*found);
  return place.Erase(document.root());
}

bool put(Document& document, std::string_view path, Value& value) {
  const rapidjson::Pointer place(path.data(), path.size());
  if (!place.IsValid() || place.GetTokenCount() == 0) return false;
  Value* parent = rapidjson::Pointer(place.GetTokens(), place.GetTokenCount() - 1).Get(document.root());
  const auto& last = place.GetTokens()[place.GetTokenCount() - 1];
  if (parent != nullptr && parent->IsObject()) {
    place.Set(document.root(), value, document.allocator());
    return true;
  }
  if (parent == nullptr || !parent->IsArray()) return false;
  const auto index = std::string_view(last.name, last.length) == "-" ? parent->Size() : last.index;
  if (index > parent->Size()) return false;
  parent->PushBack(value, document.allocator());
  std::rotate(parent->Begin() + index, parent->End() - 1, parent->End());
  return true;
}

bool perform(Document& document, const Patch::Operation& operation) {
  Value value;
  if (operation.op == "remove") return take(document, operation.path, value);
  if (operation.op == "move") return take(document, operation.from, value) && put(document, operation.path, value);
  auto parsed = Document::parse(operation.value.str());
  return parsed && put(document, operation.path, value.CopyFrom(parsed->root(), document.allocator(), true));
}

Result<Document> perform_all(Document document, const std::vector<Patch::Operation>& operations) {
  for (const auto& operation : operations) {
    if (!perform(document, operation)) return fail("cannot ", operation.op, ' ', text::quoted(operation.path));
  }
  return document;
}

// No operation reaches below a key that is in none of their paths, so what is there can be shared. `keys` is sorted.
Value copy_below(std::span<const std::string_view> keys, const Value& value, Document::Allocator& allocator) {
  if (!value.IsArray() && !value.IsObject()) return shared(value);
  Value copy(value.GetType());
  if (value.IsArray()) {
    copy.Reserve(value.Size(), allocator);
    for (const auto& element : value.GetArray()) copy.PushBack(copy_below(keys, element, allocator), allocator);
    return copy;
  }
  copy.MemberReserve(value.MemberCount(), allocator);
  for (const auto& [name, child] : value.GetObject()) {
    const auto key = View::text_of(name);
    const auto is_escaped = [](char c) { return c == '~' || c == '/'; };
    const bool reached = (child.IsArray() || child.IsObject()) &&
                         (std::ranges::binary_search(keys, key) || std::ranges::any_of(key, is_escaped));
    copy.AddMember(shared(name), reached ? copy_below(keys, child, allocator) : shared(child), allocator);
  }
  return copy;
}

}  // namespace

Text Patch::text() const {
  Array list;
  for (const auto& operation : operations_) {
    Object entry{{"op", operation.op}, {"path", operation.path}};
    if (operation.op == "add") entry.add("value", operation.value);
    if (operation.op == "move") entry.add("from", operation.from);
    list.add(entry);
  }
  return std::move(list);
}

Result<Document> Patch::applied_to(View value) const { return perform_all(Document(value), operations_); }

Result<Document> Patch::laid_over(View value) const {
  std::vector<std::string_view> keys;
  for (const auto& operation : operations_) {
    for (const auto* path : {&operation.path, &operation.from}) {
      for (const auto key : std::views::split(*path, '/')) keys.emplace_back(key.begin(), key.end());
    }
  }
  std::ranges::sort(keys);
  Document document;
  if (value) document.root() = copy_below(keys, *value.raw(), document.allocator());
  return perform_all(std::move(document), operations_);
}

std::string pointer(std::string_view parent, std::string_view key) {
  auto path = text::cat(parent, '/');
  for (const char c : key) {
    if (c == '~' || c == '/') path += '~';
    path += c == '~' ? '0' : c == '/' ? '1' : c;
  }
  return path;
}

}  // namespace pinhole::json
