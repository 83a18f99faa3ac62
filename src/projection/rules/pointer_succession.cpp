// pointer-succession: a sound QingLong pointer is replaced only by one whose previous lock is its lock.
// admit/consequences.cpp has the part that needs the workloads: a file pointer that becomes a grant pointer.
#include "pinhole/pointer/read.h"
#include "rules/rules.h"

namespace pinhole::projection {

void check_pointer_succession(const pointer::Pointer& stored, const pointer::Pointer& pointer,
                              const policy::Request& request, policy::Findings& findings) {
  if (stored.format != pointer::Format::qinglong || stored.defect || pointer.defect) return;
  if (pointer.previous_lock == stored.lock || request.object["data"] == request.old_object["data"]) return;
  findings.push_back({"pointer-succession", policy::Severity::error, pointer::qinglong_field(),
                      text::cat("it does not follow the stored pointer, whose lock is ", stored.lock),
                      "publish a new generation through QingLong, also to roll back"});
}

}  // namespace pinhole::projection
