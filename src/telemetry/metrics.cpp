#include "pinhole/telemetry/metrics.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "pinhole/base/numbers.h"
#include "pinhole/json/text.h"

namespace pinhole::metrics {
namespace {

struct Family {
  std::string_view type;
  std::string help;
  std::map<std::string, Number> numbers;  // By their labels, as printed.
  std::map<std::string, Histogram> histograms;
};

struct Registry {
  std::mutex mutex;
  std::map<std::string, Family, std::less<>> families;
};

Registry& registry() {
  static Registry instance;
  return instance;
}

template <class Series>
Series& series(std::map<std::string, Series> Family::* kind, std::string_view type, std::string_view name,
               std::string_view help, Labels labels) {
  std::string printed;
  for (const auto& [key, value] : labels) {
    // JSON and Prometheus escape printable text alike.
    printed += text::cat(printed.empty() ? "" : ",", key, '=', json::Text(text::printable(value)).str());
  }
  const std::lock_guard lock(registry().mutex);
  auto family = registry().families.find(name);
  if (family == registry().families.end())
    family = registry().families.emplace(name, Family{type, std::string(help)}).first;
  return (family->second.*kind)[printed];
}

std::string decimal(double value) { return text::shortest_decimal(value, text::Notation::fixed); }

std::string sample(const std::string& name, const std::string& labels, double value) {
  return text::cat(name, labels.empty() ? "" : text::cat('{', labels, '}'), ' ', decimal(value), '\n');
}

std::string samples(const std::string& name, const std::string& labels, const Histogram& histogram) {
  std::string out;
  double count = 0;
  for (std::size_t i = 0; i < std::size(histogram.buckets); ++i) {
    count += histogram.buckets[i].get();
    const auto bound = i < std::size(Histogram::bounds) ? decimal(Histogram::bounds[i]) : "+Inf";
    out += sample(name + "_bucket", text::cat(labels, labels.empty() ? "" : ",", "le=\"", bound, '"'), count);
  }
  return out + sample(name + "_sum", labels, histogram.sum.get()) + sample(name + "_count", labels, count);
}

}  // namespace

void Histogram::observe(double seconds) {
  buckets[std::ranges::lower_bound(bounds, seconds) - std::begin(bounds)].add();
  sum.add(seconds);
}

Number& counter(std::string_view name, std::string_view help, Labels labels) {
  return series(&Family::numbers, "counter", name, help, labels);
}

Number& gauge(std::string_view name, std::string_view help, Labels labels) {
  return series(&Family::numbers, "gauge", name, help, labels);
}

Histogram& histogram(std::string_view name, std::string_view help, Labels labels) {
  return series(&Family::histograms, "histogram", name, help, labels);
}

std::string exposition() {
  const std::lock_guard lock(registry().mutex);
  std::string out;
  for (const auto& [name, family] : registry().families) {
    out += text::cat("# HELP ", name, ' ', family.help, "\n# TYPE ", name, ' ', family.type, '\n');
    for (const auto& [labels, number] : family.numbers) out += sample(name, labels, number.get());
    for (const auto& [labels, histogram] : family.histograms) out += samples(name, labels, histogram);
  }
  return out;
}

}  // namespace pinhole::metrics
