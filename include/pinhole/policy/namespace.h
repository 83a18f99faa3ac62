#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "pinhole/base/time.h"
#include "pinhole/json/view.h"
#include "pinhole/pointer/withdrawal.h"
#include "pinhole/policy/untrusted.h"

namespace pinhole::policy {

inline constexpr std::string_view mode_label = "pinhole.dev/mode";
inline constexpr std::string_view protected_secrets_annotation = "pinhole.dev/protected-secrets";
/// pinhole's own annotations. No other tool applies them, so none conflicts on them.
inline constexpr std::string_view recorded_secrets_annotation = "pinhole.dev/recorded-secrets";
inline constexpr std::string_view withdrawals_annotation = "pinhole.dev/withdrawals";
inline constexpr std::string_view recorded_annotations[] = {recorded_secrets_annotation, withdrawals_annotation,
                                                            untrusted_templates_key};

/// On the dry run of an Event by which pinhole learns whether the API server has seen a namespace's new label.
inline constexpr std::string_view probe_label = "pinhole.dev/probe";

enum class Mode { enforce, warn, audit, off };

constexpr std::string_view name_of(Mode mode) {
  constexpr std::string_view names[] = {"enforce", "warn", "audit", "off"};
  return names[static_cast<std::size_t>(mode)];
}

/// Whether templates and Pods are patched, and workloads rolled.
constexpr bool patches(Mode mode) { return mode == Mode::enforce || mode == Mode::warn; }

/// What a Namespace's metadata says to pinhole. The default stands for one that says nothing, or does not exist.
struct Namespace {
  Mode mode = Mode::enforce;
  bool enrolled = false;                       ///< It has the mode label, so its unbound workloads are sent to pinhole.
  std::vector<std::string> protected_secrets;  ///< Of both annotations. "*" stands for all.
  /// Those that pinhole recorded. Absent until it has recorded anything here.
  std::optional<std::vector<std::string>> recorded_secrets;
  std::vector<pointer::Withdrawal> withdrawals;
  UntrustedTemplates untrusted;

  /// No rule goes by these, so they make no Namespace differ from another, and a review's read leaves `mode_set` out.
  struct Record {
    bool exists = false;
    Time mode_set;  ///< The last write by anyone but pinhole who owns the mode label. Long ago if there is none.

    bool operator==(const Record& /*other*/) const { return true; }
  } record;

  bool protects(std::string_view secret) const;
  /// Whether it needs no write to keep these protected after their pointers are gone.
  bool has_recorded(std::span<const std::string> secrets) const;
  bool operator==(const Namespace&) const = default;
};

using NamespaceRef = std::shared_ptr<const Namespace>;

/// The entries of a list of Secrets, which commas, spaces or line breaks separate. They point into it.
std::vector<std::string_view> secrets_in(json::View annotation);

/// Throws json::TypeError.
Namespace read_namespace(json::View object);

}  // namespace pinhole::policy
