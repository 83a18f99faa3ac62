#include "who_can.h"

#include <map>

#include "commands.h"
#include "pinhole/base/names.h"
#include "pinhole/offline/who_can.h"
#include "pinhole/pointer/grants.h"
#include "pinhole/workload/pod_template.h"
#include "report/report.h"
#include "status/columns.h"

namespace pinhole::cli {
namespace {

using offline::KeyAccess;

json::Array subjects_as_json(const std::vector<KeyAccess::Subject>& subjects) {
  json::Array all;
  for (const auto& [subject, ways, bindings] : subjects) {
    all.add(json::Object{{"kind", subject.kind},
                         {"name", subject.name},
                         {"namespace", subject.ns},
                         {"ways", json::Array::of(ways)},
                         {"bindings", json::Array::of(bindings)}});
  }
  return all;
}

Result<std::string> access_as_json(const KeyAccess& access) {
  json::Array pointers;
  for (const auto& [name, keys] : access.pointers)
    pointers.add(json::Object{{"name", name}, {"keys", json::Array::of(keys)}});
  json::Array workloads;
  for (const auto& holder : access.holders) {
    json::Object entry{{"kind", holder.kind},
                       {"name", holder.name},
                       {"keys", json::Array::of(holder.keys)},
                       {"state", holder.state},
                       {"fields", json::Array::of(holder.fields)},
                       {"serviceAccount", holder.account}};
    workloads.add(holder.owner.empty() ? entry : entry.add("owner", holder.owner));
  }
  json::Object all{{"namespace", access.ns},
                   {"pointers", pointers},
                   {"workloads", workloads},
                   {"subjects", subjects_as_json(access.subjects)},
                   {"indirectSubjects", subjects_as_json(access.indirect_subjects)},
                   {"complete", access.complete},
                   {"notes", json::Array::of(access.notes)}};
  return json::Document::parse(std::move(all).str()).map([](const auto& parsed) {
    return json::indented(parsed.view()) + '\n';
  });
}

// The Pods of one owner that would have the same row share it.
std::vector<Row> holder_rows(const std::vector<KeyAccess::Holder>& holders) {
  std::map<std::string, std::size_t> row_of;
  std::vector<std::size_t> others(holders.size() + 1);  // How many more each row stands for.
  std::vector<Row> rows{{"WORKLOAD", "KEYS", "STATE", "FIELD"}};
  for (const auto& holder : holders) {
    Row row{text::printable(text::cat(holder.kind, '/', holder.name)), text::listed(holder.keys),
            std::string(holder.state), text::listed(holder.fields, 1)};
    if (holder.kind == "Pod" && !holder.owner.empty()) {
      const auto alike = text::cat(holder.owner, '\n', row[1], '\n', row[2], '\n', row[3]);
      if (const auto [entry, is_first] = row_of.try_emplace(alike, rows.size()); !is_first) {
        ++others[entry->second];
        continue;
      }
    }
    rows.push_back(std::move(row));
  }
  for (std::size_t index = 0; index < rows.size(); ++index) {
    if (others[index] > 0) rows[index].front() += text::cat(" and ", others[index], " more");
  }
  return rows;
}

std::vector<Row> subject_rows(const std::vector<KeyAccess::Subject>& subjects, const std::string& heading) {
  std::vector<Row> rows{{"SUBJECT", heading, "BY"}};
  for (const auto& [subject, ways, bindings] : subjects) {
    rows.push_back(
        {text::printable(text::cat(subject.kind, ' ', subject.ns, subject.ns.empty() ? "" : "/", subject.name)),
         text::join(ways, ", "), text::listed(bindings, 2)});
  }
  return rows;
}

std::string access_as_table(const KeyAccess& access) {
  const auto table = [](const std::vector<Row>& rows, std::string_view if_empty) {
    return rows.size() > 1 ? aligned(rows) : std::string(if_empty);
  };
  std::vector<Row> pointers{{"POINTER", "KEYS"}};
  for (const auto& [name, keys] : access.pointers) pointers.push_back({text::printable(name), text::listed(keys)});
  auto out = table(pointers, "No pointer grants it.\n\n") +
             table(holder_rows(access.holders), "No workload was found to have it.\n\n") +
             table(subject_rows(access.subjects, "WAYS"), "No subject was found that could get it directly.\n\n") +
             table(subject_rows(access.indirect_subjects, "INDIRECT WAYS"), "");
  for (const auto& note : access.notes) out += text::cat("Note: ", note, ".\n");
  return out;
}

}  // namespace

int who_can(OfflineOptions options, const std::string& target) {
  const auto slash = target.find('/');
  const auto secret = target.substr(0, slash);
  const auto key =
      slash == std::string::npos || target.substr(slash + 1) == workload::every_key ? "" : target.substr(slash + 1);
  if (!text::is_dns_subdomain(secret) || target.ends_with('/') || (!key.empty() && !pointer::is_secret_key(key)))
    return complain({text::cat(text::quoted(target), " is not SECRET or SECRET/KEY, which comes before any path")});

  options.cluster = options.paths.empty();
  auto access =
      resolve_options(options).and_then([&](const auto& resolved) { return offline::who_can(resolved, secret, key); });
  if (!access) return complain(access.error());
  const offline::Outcome outcome{std::move(access->inputs)};
  if (!outcome.inputs.errors.empty()) {
    std::fputs(report::input_errors(outcome, report::wants_colour(stderr)).c_str(), stderr);
    return exit_bad_input;
  }
  for (const auto& group : report::not_judged(outcome)) access->notes.push_back(group.sentence());

  const auto output = options.format == "json" ? access_as_json(*access) : access_as_table(*access);
  if (!output) return complain(output.error());
  print(*output);
  flush_and_exit(access->complete ? exit_ok : exit_denied);
}

}  // namespace pinhole::cli
