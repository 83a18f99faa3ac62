#include "suggest/labels.h"

#include <algorithm>

#include "pinhole/cluster/reads.h"

namespace pinhole::offline {
namespace {

bool has_any(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](auto word) { return text.find(word) != std::string_view::npos; });
}

bool is_digit(char c) { return c >= '0' && c <= '9'; }

// Kubernetes and service meshes add these to Pods, so a template's lack of one says nothing of its Pods.
bool is_added_to_pods(std::string_view key) {
  return key == "job-name" ||
         has_any(key, {"pod-template-", "controller-revision-hash", "controller-uid", "job-completion-index",
                       "statefulset.kubernetes.io/", "apps.kubernetes.io/", "topology.kubernetes.io/",
                       "service.istio.io/", "security.istio.io/", "topology.istio.io/", "linkerd.io/"});
}

// The suffix that Kubernetes adds to a `generateName`. Without a digit it could be a word, such as "https".
bool looks_generated(std::string_view word) {
  return word.size() == 5 && word.find_first_not_of("bcdfghjklmnpqrstvwxz2456789") == std::string_view::npos &&
         std::ranges::any_of(word, is_digit);
}

// 1.2.3, v2.0, a commit's hash, a timestamp or a generated name.
bool looks_like_a_version(std::string_view value) {
  for (std::size_t dot = value.find('.', 1); dot != std::string_view::npos; dot = value.find('.', dot + 1)) {
    if (is_digit(value[dot - 1]) && dot + 1 < value.size() && is_digit(value[dot + 1])) return true;
  }
  return std::ranges::any_of(text::split(value, '-'), [](std::string_view word) {
    return looks_generated(word) ||
           (word.size() >= 7 && word.find_first_not_of("0123456789abcdef") == std::string_view::npos &&
            std::ranges::any_of(word, is_digit));
  });
}

bool names_a_version(std::string_view key) {
  const auto name = text::lower_case(key.substr(key.find('/') + 1));
  return has_any(name, {"version", "chart", "hash", "checksum", "revision", "generation", "commit", "timestamp",
                        "digest", "build-number", "build-id"}) ||
         name == "build" || name == "tag" || name == "sha" || name == "date" || name == "rev";
}

// Charts put the release's revision or a random suffix in a Job's name, as a Job cannot be changed.
bool has_lasting_name(const workload::PodTemplate& pod) {
  const auto name = pod.object["metadata"]["name"].string();
  return pod.kind.role == workload::Kind::Role::runs_once && !name.empty() && !pod.object["metadata"]["generateName"] &&
         !cluster::controller_of(pod.object) && std::ranges::none_of(name.substr(name.rfind('-') + 1), is_digit);
}

bool is_in_own_selector(const workload::PodTemplate& pod, std::string_view key) {
  return pod.kind.group() == "apps" && pod.object["spec"]["selector"]["matchLabels"][key];
}

bool lasts(const workload::PodTemplate& pod, std::string_view key, std::string_view value) {
  if (!pointer::is_label_value(value)) return false;
  if (key == job_name_label) return has_lasting_name(pod);
  if (is_in_own_selector(pod, key)) return true;
  // An operator relabels its Pods on a failover, and may label each with its own name or with that of a single run.
  const auto name = text::lower_case(key);
  if (pod.kind.is_pod() && cluster::controller_of(pod.object) &&
      (name.ends_with("role") || name.ends_with("run") || value == pod.object["metadata"]["name"].string())) {
    return false;
  }
  return !names_a_version(key) && !looks_like_a_version(value);
}

}  // namespace

std::vector<Consumer::Label> selectable_labels(const workload::PodTemplate& pod) {
  std::vector<Consumer::Label> labels;
  for (const pointer::PodIdentity identity(pod); const auto& [key, value] : identity.labels) {
    if (pointer::is_label_key(key) && !is_added_to_pods(key))
      labels.push_back({std::string(key), std::string(value), lasts(pod, key, value), is_in_own_selector(pod, key)});
  }
  std::ranges::sort(labels, {}, &Consumer::Label::key);
  return labels;
}

void keep_shared_values(std::span<Consumer> pods) {
  std::map<std::string, std::pair<std::string, bool>> first_values;  // And whether all agree.
  for (const auto& pod : pods) {
    for (const auto& label : pod.labels) {
      auto& [value, shared] = first_values.try_emplace(label.key, label.value, true).first->second;
      shared = shared && value == label.value;
    }
  }
  for (auto& pod : pods) {
    for (auto& label : pod.labels) label.lasts = label.lasts && first_values[label.key].second;
  }
}

}  // namespace pinhole::offline
