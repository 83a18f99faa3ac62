#include "pinhole/json/view.h"

#include <algorithm>
#include <cstring>
#include <vector>

namespace pinhole::json {
namespace {

std::string_view type_name(const Value& value) {
  if (value.IsObject()) return "an object";
  if (value.IsArray()) return "a list";
  if (value.IsString()) return "a string";
  if (value.IsBool()) return "a boolean";
  return value.IsInt64() ? "an integer" : "a number";
}

// Collects the steps from `at` down to `target`, the last one first.
bool find_steps(const Value& at, const Value* target, std::vector<std::pair<const Value*, std::size_t>>& steps) {
  if (&at == target) return true;
  if (at.IsObject()) {
    for (const auto& member : at.GetObject()) {
      if (!find_steps(member.value, target, steps)) continue;
      steps.emplace_back(&member.name, 0);
      return true;
    }
  } else if (at.IsArray()) {
    for (rapidjson::SizeType i = 0; i < at.Size(); ++i) {
      if (!find_steps(at[i], target, steps)) continue;
      steps.emplace_back(nullptr, i);
      return true;
    }
  }
  return false;
}

// As `shared` leaves them. Equal numbers and short strings mostly pass too.
bool is_shared(const Value& left, const Value& right) {
  return std::memcmp(static_cast<const void*>(&left), static_cast<const void*>(&right), sizeof left) == 0;
}

bool same(const Value& left, const Value& right);

bool same_in_any_order(const Value& left, const Value& right) {
  const auto sorted = [](const Value& object) {
    std::vector<const Value::Member*> members;
    for (const auto& member : object.GetObject()) members.push_back(&member);
    std::ranges::sort(members, {}, [](const auto* member) { return View::text_of(member->name); });
    return members;
  };
  return std::ranges::equal(sorted(left), sorted(right), [](const auto* a, const auto* b) {
    return a->name == b->name && same(a->value, b->value);
  });
}

// RapidJSON's own comparison looks every key up, which is quadratic.
bool same(const Value& left, const Value& right) {
  if (is_shared(left, right)) return true;
  if (left.IsArray() && right.IsArray()) return std::equal(left.Begin(), left.End(), right.Begin(), right.End(), same);
  if (!left.IsObject() || !right.IsObject()) return left == right;
  if (left.MemberCount() != right.MemberCount()) return false;
  const auto same_name = [](const auto& a, const auto& b) { return same(a.name, b.name); };
  const auto same_value = [](const auto& a, const auto& b) { return same(a.value, b.value); };
  if (!std::equal(left.MemberBegin(), left.MemberEnd(), right.MemberBegin(), same_name)) {
    return same_in_any_order(left, right);
  }
  return std::equal(left.MemberBegin(), left.MemberEnd(), right.MemberBegin(), same_value);
}

}  // namespace

bool View::operator==(const View& other) const {
  return value_ == nullptr || other.value_ == nullptr ? value_ == other.value_ : same(*value_, *other.value_);
}

View View::at(const Path& path) const {
  View value = *this;
  for (const auto& [key, index] : path.steps()) {
    value = !index ? value[key] : *index < value.elements().size() ? value.elements()[*index] : View();
  }
  return value;
}

Path View::path() const {
  std::vector<std::pair<const Value*, std::size_t>> steps;
  if (value_ != nullptr) find_steps(*root_, value_, steps);
  std::ranges::reverse(steps);
  Path path;
  for (const auto& [key, index] : steps) path = std::move(path) / (key != nullptr ? Path::Step(text_of(*key)) : index);
  return path;
}

void View::reject(const std::string& cause) const { throw TypeError(path(), cause); }

void View::expected(std::string_view type) const {
  reject(text::cat("expected ", type, ", found ", type_name(*value_)));
}

}  // namespace pinhole::json
