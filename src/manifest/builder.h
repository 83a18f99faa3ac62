#pragma once

#include <map>
#include <string>
#include <vector>

#include "pinhole/manifest/document.h"

namespace pinhole::manifest {

/// Builds a Document from either parser's events, within the limits on size, nesting and aliases.
/// Offsets are into the Source. Every method may throw a Problem.
class Builder {
 public:
  Builder(const Source& source, InputBudget& budget) : source_(source), budget_(budget) {
    stack_.reserve(128);
    open_.reserve(16);
  }

  void open(bool object, std::size_t offset, std::string_view anchor = {});
  void close();
  void string(std::string_view value, std::size_t offset, std::string_view anchor = {});
  void scalar(json::Value value, std::size_t offset, std::string_view anchor = {});
  void alias(std::string_view anchor, std::size_t offset);
  /// YAML's `<<`, where expects_key() holds.
  void merge_key(std::size_t offset);

  bool expects_key() const {
    return !open_.empty() && open_.back().object && (stack_.size() - open_.back().first) % 2 == 0;
  }
  /// Call it once, when nothing is open.
  Document finish(std::string_view text);

 private:
  /// With every alias expanded.
  struct Extent {
    std::size_t nodes = 1;
    std::size_t bytes = 0;
    std::size_t height = 0;
  };
  struct Node {
    json::Value value;
    Place place;
    bool merges = false;
  };
  struct Anchored {
    Node node;
    Extent extent;
    bool complete = false;
  };
  struct Open {
    bool object;
    std::size_t first;
    std::size_t offset;
    Anchored* anchor;
    Extent extent;
    bool merges = false;
  };

  Anchored* define(std::string_view anchor);
  void take_values(std::size_t count, std::size_t offset);
  /// Adds the node to the budget and to its parent's extent, and completes its anchor.
  void count(const Node& node, const Extent& extent, Anchored* anchor);
  void push(Node&& node, const Extent& extent, Anchored* anchor);
  void count_copy(const Extent& extent, std::size_t offset);
  void make_key(Node& node);
  void expand_merges(std::size_t first);
  void refuse_repeated_keys(std::size_t first) const;
  std::vector<Node> members_to_merge(const Node& from) const;

  const Source& source_;
  InputBudget& budget_;
  Document document_;
  std::vector<Node> stack_;  ///< The finished children of all that is open; an object's are key, value, key, value.
  std::vector<Open> open_;
  std::map<std::string, std::unique_ptr<Anchored>, std::less<>> anchors_;
  std::vector<std::unique_ptr<Anchored>> redefined_;
  std::size_t aliased_nodes_ = 0;
  std::size_t written_nodes_ = 0;
};

}  // namespace pinhole::manifest
