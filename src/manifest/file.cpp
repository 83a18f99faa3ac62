#include "pinhole/manifest/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <system_error>

#include "huge_pages.h"
#include "pinhole/manifest/document.h"

namespace pinhole::manifest {
namespace {

Result<std::string> read_to_end(int descriptor) {
  struct stat status{};
  const auto size = fstat(descriptor, &status) == 0 ? static_cast<std::size_t>(status.st_size) : 0;
  std::string bytes;
  if (size <= max_input_bytes) bytes.reserve(size + 1 + json::Document::padding);  // As a Source needs.
  prefer_huge_pages(bytes.data(), bytes.capacity());
  char block[64 * 1024];
  while (std::max(size, bytes.size()) <= max_input_bytes) {
    const auto count = read(descriptor, block, sizeof block);
    if (count == 0) return bytes;
    if (count > 0) bytes.append(block, static_cast<std::size_t>(count));
    if (count < 0 && errno != EINTR) return fail(std::generic_category().message(errno));
  }
  return fail("larger than the limit of ", max_input_bytes >> 20, " MiB");
}

}  // namespace

Result<std::string> read_bytes(const std::string& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return fail(std::generic_category().message(errno));
  auto bytes = read_to_end(descriptor);
  close(descriptor);
  return bytes;
}

Result<std::string> read_standard_input() { return read_to_end(STDIN_FILENO); }

Result<std::string> read_file(const std::string& path) {
  auto bytes = read_bytes(path);
  if (!bytes) return fail(path, ": ", bytes.error().message);
  return bytes;
}

Result<json::Document> read_document(const std::string& path) {
  auto bytes = read_file(path);
  if (!bytes) return failure(bytes);
  const Source source(path, std::move(*bytes));
  const auto fail_at = [&](std::size_t offset, std::string_view cause) {
    const auto [line, column] = source.position(offset);
    return fail(path, ':', line, ':', column, ": ", cause);
  };
  json::Document only;
  for (const auto& document : read_documents(source)) {
    if (!document) return fail_at(document.error().offset, document.error().message);
    if (!document->content.view()) continue;
    if (only.view()) return fail_at(document->root.start, "a second document starts here, but the file may hold one");
    only = json::Document(document->content.view());
  }
  return only;
}

}  // namespace pinhole::manifest
