#include "suggest/needs.h"

#include <algorithm>

#include "pinhole/base/names.h"

namespace pinhole::offline {
namespace {

using projection::KeyUse;
using projection::Treatment;
using Way = workload::SecretReference::Way;

// A generated name changes with the Secret's content, and a grant of the original covers it.
std::string_view name_to_grant(const KeyUse& use) {
  if (!use.protected_as.empty()) return use.protected_as;
  const auto original = pointer::generated_from(use.secret);
  return original.empty() ? use.secret : original;
}

void require_valid_names(const KeyUse& use) {
  const auto source = use.reference->source;
  if (manifest::is_placeholder(use.secret) || manifest::is_placeholder(use.key))
    source.reject(std::string(manifest::unrendered_template));
  const bool is_whole = use.key == workload::every_key && use.reference->takes_every_key();
  if (!is_whole && !pointer::is_secret_key(use.key)) source.reject("no Secret can have this key");
}

std::string_view why_whole(Way way) {
  return way == Way::environment ? "envFrom takes every key"
         : way == Way::files     ? "a volume takes every key"
                                 : "a volume's driver reads it";
}

}  // namespace

Needs NeedsReader::needs_of(const PlannedPods& planned, bool open_only) const {
  Needs needs;
  if (planned.pod().exempt()) return needs;
  const auto& plan = planned.plan();
  std::vector<std::pair<std::string_view, const SecretKeys::Keys*>> pinned;
  std::vector<KeyUse> named;
  for (const auto& use : plan.has()) {
    const auto secret = name_to_grant(use);
    const bool is_missing = use.treatment == Treatment::open || (use.treatment == Treatment::denied && !open_only);
    const bool is_wanted = wanted.includes(secret) || wanted.includes(use.secret);
    const auto grants_it = [&](const auto& pointer) { return pointer->grants->covers(secret, use.key); };
    if (!is_missing || !is_wanted || use.reference->in_ephemeral_container() ||
        std::ranges::any_of(plan.binding().grants, grants_it))
      continue;
    require_valid_names(use);
    // Charts leave a pull secret's name empty, or an example. No Secret can have such a name.
    if (!text::is_dns_subdomain(use.secret)) continue;
    if (use.key != workload::every_key) {
      named.push_back(use);
      continue;
    }
    const auto* keys =
        wanted.pin_keys && use.reference->way != Way::driver ? secret_keys.find(scope, use.secret) : nullptr;
    if (keys == nullptr || keys->empty() || !std::ranges::all_of(*keys, pointer::is_secret_key)) {
      needs.try_emplace({std::string(secret), std::string(use.key)}, why_whole(use.reference->way));
      continue;
    }
    pinned.emplace_back(secret, keys);
    for (const auto key : *keys) needs.try_emplace({std::string(secret), std::string(key)});
  }
  for (const auto& use : named) {
    const auto secret = name_to_grant(use);
    // Granting a key that the Secret lacks would make the narrowed whole reference require it.
    const auto lacks_it = [&](const auto& each) { return each.first == secret && !each.second->contains(use.key); };
    if (!use.reference->optional() || std::ranges::none_of(pinned, lacks_it))
      needs.try_emplace({std::string(secret), std::string(use.key)});
  }
  drop_covered(needs);
  return needs;
}

void drop_covered(Needs& needs) {
  std::erase_if(needs, [&](const auto& need) {
    return need.first.key != workload::every_key &&
           needs.contains({need.first.secret, std::string(workload::every_key)});
  });
}

}  // namespace pinhole::offline
