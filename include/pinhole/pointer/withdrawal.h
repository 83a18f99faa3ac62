#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "pinhole/pointer/pointer.h"

namespace pinhole::pointer {

/// What a pointer said before a write took it away. Running Pods may still depend on it, and nothing else remembers it.
/// It is recorded before the write is stored, so it says what was once true, not that the write succeeded.
struct Withdrawal {
  std::string pointer;
  Time at;
  Grants grants;          ///< The lines that went, or all of them if the pointer now binds other Pods or none.
  bool rotation = false;  ///< The same write granted other keys of one of those Secrets.
  std::string lock;       ///< Of a QingLong pointer: the lock that it no longer names.
  /// The write left the pointer in place. A record without this may be of a deletion, which revokes nothing.
  bool edited = false;
  /// Of a file pointer that was deleted: its Secret. The lines of `grants` are then the keys that it still gave.
  std::string files_of;

  bool operator==(const Withdrawal&) const = default;
};

/// Absent if nothing needs remembering. `next` is null if the pointer is deleted.
std::optional<Withdrawal> withdrawal_by(const Pointer& stored, const Pointer* next, Time now);

/// To and from the Namespace's annotation, one JSON object a line. Lines that cannot be read are left out: only an
/// edit by hand makes one, and it costs an eviction, not a verdict.
std::string write_withdrawals(std::span<const Withdrawal> withdrawals);
std::vector<Withdrawal> read_withdrawals(std::string_view annotation);

}  // namespace pinhole::pointer
