#include <algorithm>
#include <set>

#include "claims.h"
#include "columns.h"
#include "overview.h"
#include "waiting.h"

namespace pinhole::cli {
namespace {

// QingLong's keys are digests, and a few digits tell them apart.
std::string few_keys(const std::set<std::string>& keys, std::size_t most = 3) {
  std::vector<std::string> brief;
  brief.reserve(keys.size());
  for (const auto& key : keys)
    brief.push_back(text::shortened(key, key.size() == 64 && key.find('/') == std::string::npos ? 11 : 60));
  return keys.empty() ? "none" : text::listed(brief, most);
}

std::string sorted_table(std::vector<Row> rows) {
  std::sort(rows.begin() + 1, rows.end());
  return rows.size() > 1 ? aligned(rows) : "";
}

Row workload_row(const cluster::SurveyedWorkload& workload, const NamespaceOverview& ns, Time now) {
  const auto pointers = workload.pointers();
  std::set<std::string> keys;
  std::set<std::string> withdrawn;
  const auto add = [&](const projection::Assessment& assessment) {
    for (const auto& held : assessment.keys) {
      if (!held.protected_as.empty()) keys.insert(cluster::key_label(held.secret, held.key, pointers));
    }
  };
  if (workload.pods.empty()) add(workload.assessment);
  for (const auto& pod : workload.pods) {
    add(pod.assessment);
    for (const auto& key : pod.assessment.withdrawn)
      withdrawn.insert(cluster::key_label(key.secret, key.key, pointers));
  }
  std::vector<std::string_view> names;
  names.reserve(pointers.size());
  for (const auto& pointer : pointers) names.push_back(short_name(*pointer));
  const auto current = std::ranges::count_if(workload.pods, &cluster::SurveyedPod::current);
  return {ns.name,
          pointers.empty() ? "-" : text::join(names, ","),
          workload.subject.label(),
          pointers.empty() ? text::cat(workload.pods.size()) : text::cat(current, '/', workload.pods.size()),
          few_keys(keys),
          withdrawn.empty() ? "-" : few_keys(withdrawn),
          condition_of(workload, ns, now).str()};
}

// One row for each Secret of each pointer.
std::string pointer_table(const Overview& overview) {
  std::vector<Row> rows = {{"NAMESPACE", "POINTER", "SECRET", "KEYS", "MODE"}};
  for (const auto& ns : overview.namespaces) {
    for (const auto& pointer : ns.state.pointers->all()) {
      std::map<std::string, std::set<std::string>> keys;
      for (const auto& secret : pointer->secrets) keys[secret];
      for (const auto& line : pointer->keys()) keys[line.secret].insert(line.key);
      if (keys.empty()) keys["-"];
      const auto defect =
          pointer->defect ? text::cat("; broken at ", pointer->defect->field.str(), ": ", pointer->defect->sentence())
                          : "";
      for (const auto& [secret, its_keys] : keys)
        rows.push_back({ns.name, std::string(short_name(*pointer)), secret, few_keys(its_keys),
                        text::cat(name_of(ns.state.ns->mode), defect)});
    }
  }
  return rows.size() > 1 ? aligned(rows) : "";
}

std::string workload_table(const Overview& overview) {
  std::vector<Row> rows = {{"NAMESPACE", "POINTER", "WORKLOAD", "CURRENT PODS", "KEYS", "WITHDRAWN", "STATE"}};
  for (const auto& ns : overview.namespaces) {
    for (const auto& workload : ns.workloads) rows.push_back(workload_row(workload, ns, overview.now));
  }
  return sorted_table(std::move(rows));
}

std::string unused_table(const Overview& overview) {
  std::vector<Row> rows = {{"NAMESPACE", "POINTER", "GRANTED AND UNUSED"}};
  for (const auto& ns : overview.namespaces) {
    for (const auto& [pointer, lines] : ns.unused) {
      std::set<std::string> keys;
      for (const auto& line : lines) keys.insert(cluster::key_label(line.secret, line.key, {&pointer, 1}));
      rows.push_back({ns.name, std::string(short_name(*pointer)), few_keys(keys, 10)});
    }
  }
  return sorted_table(std::move(rows));
}

std::string unprotected_table(const Overview& overview) {
  std::vector<Row> rows = {{"NAMESPACE", "UNPROTECTED SECRET", "USED BY"}};
  for (const auto& ns : overview.namespaces) {
    for (const auto& [secret, users] : ns.unprotected)
      rows.push_back({ns.name, text::printable(secret), text::listed(std::vector(users.begin(), users.end()))});
  }
  return sorted_table(std::move(rows));
}

}  // namespace

std::string summary_line(const Totals& totals) {
  std::vector<std::string> parts;
  if (totals.broken_pointers > 0)
    parts.push_back(count_of(totals.broken_pointers, "pointer is broken", "pointers are broken"));
  if (totals.lagging > 0) {
    parts.push_back(text::cat(count_of(totals.lagging, "workload lags", "workloads lag"), " (",
                              count_of(totals.lagging_pods, "Pod", "Pods"), ')'));
  }
  if (totals.violating > 0) parts.push_back(count_of(totals.violating, "workload violates", "workloads violate"));
  if (parts.empty()) parts.emplace_back("nothing lags or violates");
  if (!totals.exempt.empty()) {
    parts.push_back(text::cat(count_of(totals.exempt.size(), "workload is exempt", "workloads are exempt"), " (",
                              text::listed(totals.exempt, 10), ')'));
  }
  return text::cat(count_of(totals.pointers, "pointer", "pointers"), ": ", text::join(parts, ", "), '.');
}

std::string as_table(const Overview& overview) {
  return text::cat(pointer_table(overview), workload_table(overview), unused_table(overview),
                   unprotected_table(overview), claim_table(overview.claims, overview.now),
                   summary_line(totals_of(overview.namespaces)), '\n');
}

}  // namespace pinhole::cli
