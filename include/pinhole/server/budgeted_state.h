#pragma once

#include <string_view>

#include "pinhole/policy/state.h"

namespace pinhole::server {

/// Marks a read of the cluster on a thread that answers a review. On any other thread it does nothing.
///
/// A small review can need a patch of megabytes, so a mutation reserves room for the largest one. If it kept that room
/// while it waited for the API server, only a few mutations could wait at once. So it gives the room up for each read.
class ClusterRead {
 public:
  /// A read from the cache never waits, so it keeps the room.
  explicit ClusterRead(policy::Freshness freshness);
  ClusterRead(const ClusterRead&) = delete;
  ~ClusterRead();

  /// Reserves the room again. Fails if none comes free.
  Result<void> finish() const;
};

/// A State whose reads of pointers are ClusterReads. The Server's engine needs one to keep within its memory.
template <class State>
class BudgetedState final : public State {
 public:
  using State::State;

  Result<policy::NamespaceRef> namespace_of(policy::Scope scope, policy::Freshness freshness) override {
    return read(freshness, [&] { return State::namespace_of(scope, freshness); });
  }
  Result<pointer::PointerSetRef> pointers(policy::Scope scope, policy::Freshness freshness) override {
    return read(freshness, [&] { return State::pointers(scope, freshness); });
  }
  Result<pointer::PointerSetRef> native_pointers(policy::Scope scope, policy::Freshness freshness) override {
    return read(freshness, [&] { return State::native_pointers(scope, freshness); });
  }
  Result<pointer::PointerRef> pointer(policy::Scope scope, std::string_view name,
                                      policy::Freshness freshness) override {
    return read(freshness, [&] { return State::pointer(scope, name, freshness); });
  }

 private:
  template <class Read>
  static auto read(policy::Freshness freshness, Read from_state) -> decltype(from_state()) {
    const ClusterRead reading(freshness);
    auto result = from_state();
    if (const auto room = reading.finish(); !room) return failure(room);
    return result;
  }
};

}  // namespace pinhole::server
