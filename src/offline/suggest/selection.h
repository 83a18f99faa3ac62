#pragma once

#include <map>
#include <span>
#include <tuple>
#include <vector>

#include "suggest/consumer.h"

namespace pinhole::offline {

/// One condition of a grant pointer.
struct Condition {
  enum class Test { equals, differs, exists, absent, account };

  bool holds_for(const Consumer& consumer) const;

  Test test = Test::equals;
  std::string_view key;
  std::string_view value;
};

/// Finds short selectors among the consumers of one namespace, which must outlive it.
class SelectorSearch {
 public:
  /// Consumers have the same number in `needs_ids` if they may share a pointer.
  SelectorSearch(std::span<const Consumer> consumers, std::span<const std::size_t> needs_ids);

  /// The fewest conditions that hold for that consumer after an upgrade too, and for none with other needs that any
  /// such condition could rule out. At least one names a label's value or the account. It names only labels of the
  /// workload's own selector and well-known ones, if those suffice.
  std::vector<Condition> shortest_for(std::size_t index) const;
  /// The indexes of the consumers for which all conditions hold.
  std::vector<std::size_t> matching(std::span<const Condition> conditions) const;

 private:
  using Indexes = std::vector<std::size_t>;

  const Indexes& holders_of(const Condition& condition) const;
  const Indexes& candidates_for(std::span<const Condition> conditions) const;
  bool selects(std::span<const Condition> conditions, std::size_t index) const;
  std::vector<Condition> positive_conditions(const Consumer& consumer, bool dependable_only) const;
  Indexes rule_out_others(std::size_t index, std::vector<Condition>& conditions) const;

  std::span<const Consumer> consumers_;
  std::span<const std::size_t> needs_ids_;
  std::map<std::tuple<Condition::Test, std::string_view, std::string_view>, Indexes>
      holders_;  ///< By positive condition.
};

}  // namespace pinhole::offline
