#include "files/default_container.h"

#include <algorithm>
#include <set>

#include "pinhole/json/text.h"
#include "pinhole/json/unread.h"

namespace pinhole::projection {
namespace {

// The API server records who wrote which container before it calls any webhook, so an injected one has no writer.
// The result holds each as managed fields spell it: k:{"name":"app"}
std::set<std::string, std::less<>> containers_with_a_writer(const PodTemplate& pod) {
  json::Document storage;
  std::set<std::string, std::less<>> written;
  const auto path = pod.field(json::Path{"spec", "containers"});
  for (const auto entry : json::parse_if_unread(pod.object["metadata"]["managedFields"], storage).elements()) {
    auto fields = entry["fieldsV1"];
    for (const auto& step : path.steps()) fields = fields["f:" + step.key];
    for (const auto [key, below] : fields.members()) written.emplace(key);
  }
  return written;
}

}  // namespace

const Container* default_container(const PodTemplate& pod) {
  const auto name = pod.annotations["kubectl.kubernetes.io/default-container"].string();
  const auto named = std::ranges::find(pod.containers, name, &Container::name);
  if (!name.empty() && named != pod.containers.end() && !named->ephemeral()) return &*named;

  const auto ordinary = std::span(pod.containers).first(pod.spec["containers"].elements().size());
  if (ordinary.size() <= 1) return ordinary.empty() ? nullptr : &ordinary.front();
  const auto written = containers_with_a_writer(pod);
  const auto first = std::ranges::find_if(ordinary, [&](const Container& container) {
    return written.contains("k:" + json::Object{{"name", container.name}}.str());
  });
  return first != ordinary.end() ? &*first : &ordinary.front();
}

}  // namespace pinhole::projection
