#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include "pinhole/json/document.h"
#include "pinhole/json/text.h"
#include "pinhole/kube/path.h"

namespace pinhole::kube {

struct Options {
  std::string label_selector;
  std::string field_selector;
  bool metadata_only = false;
  /// A list comes from the API server's cache, which trails etcd by a moment. From Kubernetes 1.31 on, a consistent
  /// list can wait 100 ms for that cache to prove that it is current. A read of one object never waits.
  bool cached = false;
  json::Unread unread = nullptr;  ///< What the caller will not read of the reply.
  int page_size = 250;            ///< At most: pages of large objects get shorter.
  /// For one request or page, retries after 429 and 401 included. Reads for a review keep the default.
  std::chrono::milliseconds timeout = std::chrono::seconds(3);
  std::stop_token stop;  ///< Fails the request at once. A write that was already sent may still land.
  /// For a POST that stores nothing, such as an access review: like a read, it is sent again if a connection breaks.
  bool repeatable = false;
  bool wait_when_busy = true;  ///< False returns a 429 at once.
};

class Transport;

/// Talks to one API server over a pool of kept connections. Safe from any thread.
/// An Error carries the HTTP status and the server's own message, or status 0 if there was no reply.
/// Writes have the field manager "pinhole". One that may have been applied is never sent again.
/// A reply may have 32 MiB. The process must ignore SIGPIPE.
class Client {
 public:
  /// From `kubeconfig` if given; else from $KUBECONFIG, ~/.kube/config or the Pod's ServiceAccount, in that order.
  /// Sends nothing yet.
  static Result<std::shared_ptr<Client>> open(const std::string& kubeconfig, const std::string& context = "");
  ~Client();

  /// The context's or the Pod's namespace; empty if it names none.
  const std::string& default_namespace() const;

  /// A consistent read.
  Result<json::Document> get(const std::string& path, const Options& options = {});
  /// The same, but 404 is no error.
  Result<std::optional<json::Document>> find(const std::string& path, const Options& options = {});

  /// Consistent unless it is `cached`, and one page in memory at a time. Returns the list's resourceVersion.
  /// A json::TypeError from `visit` fails it.
  Result<std::string> list(const std::string& path, const Options& options,
                           const std::function<void(json::View)>& visit);

  Result<json::Document> create(const std::string& path, const json::Text& object, const Options& options = {});
  Result<json::Document> replace(const std::string& path, const json::Text& object, const Options& options = {});
  Result<json::Document> merge_patch(const std::string& path, const json::Text& patch, const Options& options = {});
  Result<json::Document> json_patch(const std::string& path, const json::Text& patch, const Options& options = {});
  Result<json::Document> remove(const std::string& path, const json::Text& delete_options, const Options& options = {});

 private:
  friend class Watch;
  Client(std::unique_ptr<Transport> transport, std::string default_namespace);
  std::unique_ptr<Transport> transport_;
  std::string default_namespace_;
};

}  // namespace pinhole::kube
