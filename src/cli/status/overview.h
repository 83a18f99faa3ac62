#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "connection.h"
#include "pinhole/cluster/claims.h"
#include "pinhole/cluster/survey.h"

namespace pinhole::cli {

struct NamespaceOverview {
  std::string name;
  projection::NamespaceState state;
  bool out_of_reach = false;
  std::vector<cluster::SurveyedWorkload> workloads;  ///< Those that are governed.
  /// The lines of each pointer that no workload takes.
  std::map<pointer::PointerRef, std::vector<pointer::Grant>> unused;
  /// The workloads that use each Secret which nothing protects.
  std::map<std::string, std::set<std::string>> unprotected;
};

/// What `status` reports.
struct Overview {
  Time now;
  std::vector<NamespaceOverview> namespaces;
  Result<std::vector<cluster::ClaimUsage>> claims;  ///< An error if the user may not read them.
};

/// The namespaces, each with only its name and state: the connection's, or all that have a pointer or the mode label.
Result<std::vector<NamespaceOverview>> find_namespaces(const ClusterConnection& connection,
                                                       const std::string& own_namespace);
/// Fills in the rest. It points into the connection's kinds.
Result<void> read_workloads(const ClusterConnection& connection, NamespaceOverview& ns);
/// The same, after reading its state again.
Result<void> read_again(const ClusterConnection& connection, NamespaceOverview& ns);

/// A workload's state. If several apply, the worst one.
struct Condition {
  std::string_view state;  ///< current, lagging, violating or exempt
  std::string reason;      ///< Empty if it is current.

  bool settled() const { return state == "current" || state == "exempt"; }
  std::string str() const { return text::cat(state, reason.empty() ? "" : ": ", reason); }
};
Condition condition_of(const cluster::SurveyedWorkload& workload, const NamespaceOverview& ns, Time now);

struct Totals {
  std::size_t pointers = 0;
  std::size_t broken_pointers = 0;
  std::size_t lagging = 0;
  std::size_t lagging_pods = 0;
  std::size_t violating = 0;
  std::vector<std::string> exempt;  ///< Their names, with the namespace if there are several.

  bool settled() const { return broken_pointers + lagging + violating == 0; }
};
Totals totals_of(std::span<const NamespaceOverview> namespaces);

/// "2 workloads lag (3 Pods), 1 violates."
std::string summary_line(const Totals& totals);
std::string as_table(const Overview& overview);
std::string as_json(const Overview& overview);

}  // namespace pinhole::cli
