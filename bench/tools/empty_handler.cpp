// The floor under any cpp-httplib webhook: it receives a review and allows it unread. Given a kubeconfig and an
// object's path, it first reads that object afresh. Its TLS and socket settings are those of src/server.
#include <httplib.h>

#include <cstdio>

#include "pinhole/kube/client.h"

namespace {

using namespace pinhole;

// The request's own comes before any other.
std::string_view uid_in(std::string_view review) {
  constexpr std::string_view key = R"("uid":")";
  const auto rest = review.substr(review.find(key) + key.size());
  return rest.substr(0, rest.find('"'));
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 4 && argc != 6) {
    std::fputs("usage: bench_empty_handler PORT CERTIFICATE KEY [KUBECONFIG PATH]\n", stderr);
    return 2;
  }
  const auto client = argc == 6 ? kube::Client::open(argv[4]).value() : nullptr;
  httplib::SSLServer server(argv[2], argv[3]);
  if (!server.is_valid()) throw std::runtime_error("cannot read the certificate and its key");
  auto* tls = static_cast<SSL_CTX*>(server.tls_context());
  SSL_CTX_set_options(tls, SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_TICKET | SSL_OP_IGNORE_UNEXPECTED_EOF);
  SSL_CTX_set_session_cache_mode(tls, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_num_tickets(tls, 0);
  SSL_CTX_set_read_ahead(tls, 0);  // cpp-httplib polls the socket, and would miss what OpenSSL has read ahead.

  server.new_task_queue = [] { return new httplib::ThreadPool(256); };
  server.set_socket_options([](socket_t socket) { httplib::set_socket_opt(socket, SOL_SOCKET, SO_REUSEADDR, 1); });
  server.set_tcp_nodelay(true);
  server.set_keep_alive_max_count(std::numeric_limits<std::size_t>::max());
  server.set_keep_alive_timeout(120);
  server.Post("/validate", [&](const httplib::Request& request, httplib::Response& response) {
    if (client && !client->get(argv[5])) throw std::runtime_error("cannot read the object");
    response.set_content(
        text::cat(R"({"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview","response":{"uid":")",
                  uid_in(request.body), R"(","allowed":true}})"),
        "application/json");
  });
  return server.listen("127.0.0.1", std::stoi(argv[1])) ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "bench_empty_handler: %s\n", error.what());
  return 1;
}
