#include "pinhole/pointer/withdrawal.h"

#include <algorithm>

#include "pinhole/json/document.h"

namespace pinhole::pointer {
namespace {

json::Object as_json(const Withdrawal& withdrawal) {
  json::Object entry{{"pointer", withdrawal.pointer}, {"at", text::format_micro_time(withdrawal.at)}};
  if (!withdrawal.lock.empty()) return entry.add("lock", withdrawal.lock);
  const auto& [selector, account, lines] = withdrawal.grants;
  json::Array grants;
  for (const auto& line : lines) grants.add(line.str());
  entry.add("grants", grants);
  if (!withdrawal.files_of.empty()) return entry.add("filesOf", withdrawal.files_of);
  entry.add("selector", selector.str());
  if (!account.empty()) entry.add("serviceAccount", account);
  if (withdrawal.rotation) entry.add("rotation", true);
  if (withdrawal.edited) entry.add("edited", true);
  return entry;
}

Result<Withdrawal> from_json(json::View entry) {
  const auto at = text::parse_time(entry["at"].string());
  if (!at) return failure(at);
  const auto selector = entry["lock"] || entry["filesOf"] ? Selector{} : parse_selector(entry["selector"].string());
  if (!selector) return failure(selector);
  Withdrawal withdrawal{std::string(entry["pointer"].string()),
                        *at,
                        {*selector, std::string(entry["serviceAccount"].string())},
                        entry["rotation"].boolean().value_or(false),
                        std::string(entry["lock"].string()),
                        entry["edited"].boolean().value_or(false),
                        std::string(entry["filesOf"].string())};
  for (const auto line : entry["grants"].elements()) {
    const auto parts = text::split(line.string(), '/');
    if (parts.size() != 2) return fail("expected SECRET/KEY");
    withdrawal.grants.lines.push_back({std::string(parts[0]), std::string(parts[1])});
  }
  std::ranges::sort(withdrawal.grants.lines);
  return withdrawal;
}

}  // namespace

std::optional<Withdrawal> withdrawal_by(const Pointer& stored, const Pointer* next, Time now) {
  if (!stored.previous_lock.empty() && next != nullptr && next->lock != stored.lock)
    return Withdrawal{.pointer = stored.name, .at = now, .lock = stored.previous_lock};
  if (!stored.grants) {
    // While a file pointer exists, it shows by itself what it no longer gives.
    if (next != nullptr || stored.defect || stored.format != Format::native) return std::nullopt;
    return Withdrawal{
        .pointer = stored.name, .at = now, .grants = {.lines = stored.keys()}, .files_of = stored.projection.secret};
  }

  Withdrawal withdrawal{
      .pointer = stored.name, .at = now, .grants = *stored.grants, .edited = next != nullptr && !next->defect};
  const Grants after = next != nullptr ? next->grants.value_or(Grants{}) : Grants{};
  if (after.selector == stored.grants->selector && after.service_account == stored.grants->service_account) {
    std::erase_if(withdrawal.grants.lines, [&](const Grant& line) { return after.covers(line.secret, line.key); });
  }
  withdrawal.rotation = std::ranges::any_of(after.lines, [&](const Grant& line) {
    return !withdrawal.grants.of(line.secret).empty() && !stored.grants->covers(line.secret, line.key);
  });
  return withdrawal.grants.lines.empty() ? std::nullopt : std::optional(std::move(withdrawal));
}

std::string write_withdrawals(std::span<const Withdrawal> withdrawals) {
  std::string lines;
  for (const auto& withdrawal : withdrawals) lines += as_json(withdrawal).str() + '\n';
  return lines;
}

std::vector<Withdrawal> read_withdrawals(std::string_view annotation) {
  std::vector<Withdrawal> withdrawals;
  for (const auto line : text::split(annotation, '\n')) {
    auto read = json::Document::parse(std::string(line)).and_then([](const json::Document& entry) {
      return json::checked([&] { return from_json(entry.view()); });
    });
    if (read) withdrawals.push_back(std::move(*read));
  }
  return withdrawals;
}

}  // namespace pinhole::pointer
