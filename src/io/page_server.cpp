#include "io/page_server.h"

#include <fmt/core.h>
#include <microhttpd.h>
#include <netdb.h>

#include <cerrno>
#include <charconv>
#include <system_error>

#include "base/error.h"

namespace berth {
namespace {

using Socket = std::unique_ptr<addrinfo, decltype(&freeaddrinfo)>;

constexpr unsigned kMostConnections = 64;
constexpr unsigned kIdleSeconds = 10;

// Null for a bad one.
Socket socket_of(const ListenAddress& address) {
  const addrinfo numeric{.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  const int failure =
      getaddrinfo(address.host.c_str(), std::to_string(address.port).c_str(), &numeric, &found);
  return {failure == 0 ? found : nullptr, freeaddrinfo};
}

std::pair<unsigned, std::string> reply_to(const PageServer::Pages& pages, std::string_view method,
                                          const char* path) {
  if (method != "GET" && method != "HEAD") return {MHD_HTTP_METHOD_NOT_ALLOWED, "Only GET is served.\n"};
  try {
    if (auto page = pages(path)) return {MHD_HTTP_OK, std::move(*page)};
    return {MHD_HTTP_NOT_FOUND, "There is no such page.\n"};
  } catch (const std::exception&) {
    return {MHD_HTTP_INTERNAL_SERVER_ERROR, ""};
  }
}

MHD_Result answer(void* pages, MHD_Connection* connection, const char* path, const char* method,
                  const char* /*version*/, const char* /*upload*/, std::size_t* /*upload_size*/,
                  void** /*state*/) {
  auto [status, body] = reply_to(*static_cast<const PageServer::Pages*>(pages), method, path);
  const std::unique_ptr<MHD_Response, decltype(&MHD_destroy_response)> response(
      MHD_create_response_from_buffer(body.size(), body.data(), MHD_RESPMEM_MUST_COPY), MHD_destroy_response);
  if (!response) return MHD_NO;
  // The version is that of Prometheus' text format.
  MHD_add_response_header(response.get(), "Content-Type", "text/plain; version=0.0.4; charset=utf-8");
  MHD_add_response_header(response.get(), "Cache-Control", "no-store");
  return MHD_queue_response(connection, status, response.get());
}

}  // namespace

std::string ListenAddress::text() const {
  return fmt::format("{}:{}", host.find(':') == std::string::npos ? host : '[' + host + ']', port);
}

ListenAddress parse_listen_address(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  std::string_view host = text.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  const std::string digits(colon == std::string_view::npos ? "" : text.substr(colon + 1));
  std::uint16_t port = 0;
  const auto [end, failure] = std::from_chars(digits.data(), digits.data() + digits.size(), port);
  ListenAddress address{host == "localhost" ? "127.0.0.1" : std::string(host), port};
  if (failure != std::errc() || *end != '\0' || !socket_of(address))
    throw InputError("must be an IP address and a port, such as 127.0.0.1:8471");
  return address;
}

PageServer::PageServer(ListenAddress address, Pages pages)
    : address_(std::move(address)), pages_(std::move(pages)) {
  const Socket socket = socket_of(address_);
  ensure(socket != nullptr, "the address to listen on was parsed");
  unsigned flags = MHD_USE_AUTO_INTERNAL_THREAD;
  if (socket->ai_family == AF_INET6) flags |= MHD_USE_DUAL_STACK;
  daemon_ = MHD_start_daemon(flags, static_cast<std::uint16_t>(address_.port), nullptr, nullptr, answer,
                             &pages_, MHD_OPTION_SOCK_ADDR, socket->ai_addr, MHD_OPTION_CONNECTION_LIMIT,
                             kMostConnections, MHD_OPTION_CONNECTION_TIMEOUT, kIdleSeconds, MHD_OPTION_END);
  if (daemon_ == nullptr) {
    const std::string cause = std::generic_category().message(errno);
    throw InputError(address_.text(), "cannot be listened on: " + cause);
  }
  address_.port = MHD_get_daemon_info(daemon_, MHD_DAEMON_INFO_BIND_PORT)->port;
}

PageServer::~PageServer() { MHD_stop_daemon(daemon_); }

}  // namespace berth
