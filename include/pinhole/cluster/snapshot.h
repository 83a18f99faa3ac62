#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "pinhole/kube/client.h"
#include "pinhole/pointer/pointer.h"
#include "pinhole/policy/namespace.h"

namespace pinhole::cluster {

/// The cluster's pointers and enrolled namespaces, kept current by watches. Safe from any thread, and readers
/// wait for no watch.
class Snapshot {
 public:
  /// An older snapshot vouches for nothing.
  static constexpr std::chrono::seconds max_age{10};

  /// What is known of one namespace. Neither part is null.
  struct Known {
    policy::NamespaceRef ns;
    pointer::PointerSetRef pointers;
    bool recent = false;        ///< The watches are under max_age, and no admitted write is still on its way.
    Time pointers_changed;      ///< When a watch last brought a change to them.
    bool awaits_write = false;  ///< An admitted write is still on its way.
  };

  explicit Snapshot(const std::shared_ptr<kube::Client>& client);
  ~Snapshot();

  /// Whether every watch has listed once.
  bool synced() const;
  /// How far behind the watches may be while reviews need them, or while they fail. Zero while they are idle.
  std::chrono::steady_clock::duration age() const;

  /// For a review. The watches then prove their age for a while, and until they have, nothing is `recent`.
  Known find(std::string_view ns) const;
  /// The same, but it asks for no proof and is never `recent`.
  Known last_known(std::string_view ns) const;
  /// Those with a pointer, the mode label or protected Secrets.
  std::vector<std::string> namespaces() const;

  /// Says that a write to this pointer was admitted. The namespace is not `recent` until a watch brings it.
  void expect_write(std::string_view ns, std::string_view name);

  /// Calls `listener` with each namespace that changes, on a watch's thread, until it is replaced. Null ends that.
  void on_change(std::function<void(const std::string& ns)> listener);

 private:
  struct Feed;
  std::unique_ptr<Feed> feed_;
};

}  // namespace pinhole::cluster
