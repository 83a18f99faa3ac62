#include "pinhole/kube/client.h"

#include <algorithm>

#include "transport.h"

namespace pinhole::kube {
namespace {

/// A page of several objects that passes this is asked for again in smaller parts.
constexpr std::size_t max_page_size = 8 << 20;

Result<json::Document> parse_reply(Result<std::string> body, const Options& options) {
  if (!body) return failure(body);
  auto reply = json::Document::parse(std::move(*body), options.unread);
  if (!reply) return fail("the API server's reply is not JSON: ", reply.error().message);
  return reply;
}

Result<json::Document> send_write(Transport& transport, std::string_view method, const std::string& path,
                                  const json::Text& body, const Options& options,
                                  std::string_view content_type = "application/json") {
  Call call{.method = method, .target = path, .content_type = content_type, .body = body.str()};
  if (method != "DELETE") add_parameter(call.target, "fieldManager", "pinhole");
  return parse_reply(transport.send(call, options), options);
}

}  // namespace

Result<std::shared_ptr<Client>> Client::open(const std::string& kubeconfig, const std::string& context) {
  auto config = load_kubeconfig(kubeconfig, context);
  if (!config) return failure(config);
  auto transport = std::make_unique<Transport>(*config);
  if (const auto prepared = transport->prepare(); !prepared) return failure(prepared);
  return std::shared_ptr<Client>(new Client(std::move(transport), config->ns));
}

Client::Client(std::unique_ptr<Transport> transport, std::string default_namespace)
    : transport_(std::move(transport)), default_namespace_(std::move(default_namespace)) {}

Client::~Client() = default;

const std::string& Client::default_namespace() const { return default_namespace_; }

Result<json::Document> Client::get(const std::string& path, const Options& options) {
  return parse_reply(transport_->send(read_call(path, options, Shape::objects), options), options);
}

Result<std::optional<json::Document>> Client::find(const std::string& path, const Options& options) {
  auto object = get(path, options);
  if (object) return std::move(*object);
  if (object.error().status == 404) return std::nullopt;
  return failure(object);
}

Result<std::string> Client::list(const std::string& path, const Options& options,
                                 const std::function<void(json::View)>& visit) {
  return json::checked([&]() -> Result<std::string> {
    std::string next;
    for (int limit = options.page_size;;) {
      auto call = read_call(path, options, Shape::list);
      add_parameter(call.target, "limit", std::to_string(limit));
      add_parameter(call.target, "continue", next);
      // Version 0 would mean the same, but the cache then ignores the limit.
      if (options.cached && next.empty()) call.target += "&resourceVersion=1&resourceVersionMatch=NotOlderThan";
      if (limit > 1) call.max_size = max_page_size;
      auto body = transport_->send(call, options);
      if (!body && body.error().status == reply_too_large && limit > 1) {
        limit = std::max(limit / 8, 1);
        continue;
      }
      if (body && body->size() < max_page_size / 4) limit = std::min(limit * 2, options.page_size);

      const auto page = parse_reply(std::move(body), options);
      if (!page) return failure(page);
      if (!(*page)["metadata"]) return fail("the API server's reply to ", path, " is not a list");
      for (const auto item : (*page)["items"].elements()) visit(item);
      next = (*page)["metadata"]["continue"].string();
      if (next.empty()) return std::string((*page)["metadata"]["resourceVersion"].string());
    }
  });
}

Result<json::Document> Client::create(const std::string& path, const json::Text& object, const Options& options) {
  return send_write(*transport_, "POST", path, object, options);
}

Result<json::Document> Client::replace(const std::string& path, const json::Text& object, const Options& options) {
  return send_write(*transport_, "PUT", path, object, options);
}

Result<json::Document> Client::merge_patch(const std::string& path, const json::Text& patch, const Options& options) {
  return send_write(*transport_, "PATCH", path, patch, options, "application/merge-patch+json");
}

Result<json::Document> Client::json_patch(const std::string& path, const json::Text& patch, const Options& options) {
  return send_write(*transport_, "PATCH", path, patch, options, "application/json-patch+json");
}

Result<json::Document> Client::remove(const std::string& path, const json::Text& delete_options,
                                      const Options& options) {
  return send_write(*transport_, "DELETE", path, delete_options, options);
}

}  // namespace pinhole::kube
