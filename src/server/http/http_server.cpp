#include "server/http/http_server.h"

#include <fmt/core.h>
#include <netdb.h>

#include <array>
#include <system_error>

#include "report/exposition.h"
#include "server/http/connection_roster.h"
#include "server/http/dispatcher.h"
#include "server/http/wire.h"

namespace berth::serve {
namespace {

using Connection = ConnectionRoster::Connection;

constexpr const char* kTlsVersions = "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2";
// For a client to take an answer, and then to begin its next request.
constexpr Millis kPatience = kMinute;
constexpr std::size_t kStatuses = 600;

struct Setup {
  ListenerSettings settings;
  Certificate certificate;
};

std::shared_ptr<const Setup> checked_setup(ListenerSettings settings) {
  settings.refuse_exposure();
  Certificate certificate = load_certificate(settings);
  return std::make_shared<const Setup>(Setup{std::move(settings), std::move(certificate)});
}

Connection& state_of(MHD_Connection* connection) {
  return *static_cast<Connection*>(
      MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context);
}

// The router decodes, once it has told the slashes between segments from those within them.
std::size_t leave_encoded(void* /*parts*/, MHD_Connection* /*connection*/, char* text) {
  return std::string_view(text).size();
}

void on_answered(void* /*parts*/, MHD_Connection* connection, void** /*request*/,
                 MHD_RequestTerminationCode /*how*/) {
  state_of(connection).allow(kPatience);
}

}  // namespace

struct HttpServer::Parts {
  Parts(ListenerSettings settings, std::vector<Route> routes, SharedRecords& records, Log log)
      : first(checked_setup(std::move(settings))), dispatcher(std::move(routes), records, std::move(log)) {
    listen();
  }

  std::shared_ptr<const Setup> setup() const {
    const std::scoped_lock lock(mutex);
    return latest;
  }

  void listen();
  MHD_Result receive(MHD_Connection* connection, Incoming incoming, std::string_view upload, bool begins);
  MHD_Result reply(MHD_Connection* connection, Response response);

  // libmicrohttpd calls these, with the Parts.
  static MHD_Result on_knock(void* self, const sockaddr* from, socklen_t size);
  static void on_connection(void* self, MHD_Connection* connection, void** state,
                            MHD_ConnectionNotificationCode what);
  static void* on_request_line(void* self, const char* url, MHD_Connection* connection);
  static MHD_Result on_request(void* self, MHD_Connection* connection, const char* path, const char* method,
                               const char* version, const char* upload, std::size_t* upload_size,
                               void** request);

  std::shared_ptr<const Setup> first;
  mutable std::mutex mutex;
  std::shared_ptr<const Setup> latest = first;
  ListenAddress address = first->settings.address;
  Dispatcher dispatcher;
  ConnectionRoster roster;
  std::array<std::atomic<std::int64_t>, kStatuses> answers{};
  std::atomic<std::int64_t> turned_away = 0;
  // Last, so that it stops before what its threads use.
  std::unique_ptr<MHD_Daemon, decltype(&MHD_stop_daemon)> daemon{nullptr, MHD_stop_daemon};
};

void HttpServer::Parts::listen() {
  const addrinfo numeric{.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (getaddrinfo(address.host.c_str(), std::to_string(address.port).c_str(), &numeric, &found) != 0)
    throw InputError(address.text(), "is not an IP address and a port");
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> socket(found, freeaddrinfo);

  unsigned flags = MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC;
  if (socket->ai_family == AF_INET6) flags |= MHD_USE_DUAL_STACK;
  std::string chain = first->settings.certificate_pem;
  std::string key = first->settings.key_pem;
  std::string versions = kTlsVersions;
  std::vector<MHD_OptionItem> tls;
  if (first->certificate) {
    flags |= MHD_USE_TLS;
    tls = {{MHD_OPTION_HTTPS_MEM_CERT, 0, chain.data()},
           {MHD_OPTION_HTTPS_MEM_KEY, 0, key.data()},
           {MHD_OPTION_HTTPS_PRIORITIES, 0, versions.data()}};
  }
  tls.push_back({MHD_OPTION_END, 0, nullptr});
  // clang-format off
  daemon.reset(MHD_start_daemon(flags, static_cast<std::uint16_t>(address.port), on_knock, this, on_request, this,
      MHD_OPTION_SOCK_ADDR, socket->ai_addr,
      MHD_OPTION_CONNECTION_LIMIT, static_cast<unsigned>(ListenerLimits::kMostConnections),
      MHD_OPTION_CONNECTION_MEMORY_LIMIT, 3 * kMostHeaderBytes,  // It copies cookies, and needs room to answer.
      MHD_OPTION_NOTIFY_CONNECTION, on_connection, this,
      MHD_OPTION_URI_LOG_CALLBACK, on_request_line, this,
      MHD_OPTION_NOTIFY_COMPLETED, on_answered, this,
      MHD_OPTION_UNESCAPE_CALLBACK, leave_encoded, this,
      MHD_OPTION_ARRAY, tls.data(),
      MHD_OPTION_END));
  // clang-format on
  if (!daemon) {
    const std::string cause = std::generic_category().message(errno);
    throw InputError(address.text(), "cannot be listened on: " + cause);
  }
  address.port = MHD_get_daemon_info(daemon.get(), MHD_DAEMON_INFO_BIND_PORT)->port;
}

MHD_Result HttpServer::Parts::on_knock(void* self, const sockaddr* from, socklen_t /*size*/) {
  Parts& parts = *static_cast<Parts*>(self);
  if (parts.roster.has_room_for(peer_of(*from), parts.setup()->settings)) return MHD_YES;
  ++parts.turned_away;
  return MHD_NO;
}

void HttpServer::Parts::on_connection(void* self, MHD_Connection* connection, void** state,
                                      MHD_ConnectionNotificationCode what) {
  Parts& parts = *static_cast<Parts*>(self);
  if (what == MHD_CONNECTION_NOTIFY_CLOSED) {
    parts.roster.remove(*static_cast<Connection*>(*state));
    return;
  }
  const int socket = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
  const sockaddr* from = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
  const std::shared_ptr<const Setup> setup = parts.setup();
  Connection& added = parts.roster.add(socket, peer_of(*from));
  added.allow(setup->settings.limits.request_ms);
  *state = &added;
  if (!setup->certificate) return;
  // The handshake is yet to come, so it shows the certificate of the latest reload.
  added.certificate = setup->certificate;
  void* session = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_GNUTLS_SESSION)->tls_session;
  gnutls_credentials_set(static_cast<gnutls_session_t>(session), GNUTLS_CRD_CERTIFICATE,
                         added.certificate.get());
}

void* HttpServer::Parts::on_request_line(void* self, const char* /*url*/, MHD_Connection* connection) {
  state_of(connection).allow(static_cast<Parts*>(self)->setup()->settings.limits.request_ms);
  return nullptr;
}

// It is called after the headers, for each piece of the body, and once more at the end.
MHD_Result HttpServer::Parts::on_request(void* self, MHD_Connection* connection, const char* path,
                                         const char* method, const char* /*version*/, const char* upload,
                                         std::size_t* upload_size, void** request) {
  const bool begins = std::exchange(*request, self) == nullptr;
  try {
    return static_cast<Parts*>(self)->receive(connection, {.method = method, .path = path},
                                              {upload, std::exchange(*upload_size, 0)}, begins);
  } catch (...) {
    return MHD_NO;  // Nothing may unwind through C, so the connection is closed instead.
  }
}

MHD_Result HttpServer::Parts::receive(MHD_Connection* connection, Incoming incoming, std::string_view upload,
                                      bool begins) {
  Connection& state = state_of(connection);
  const std::shared_ptr<const Setup> held = setup();
  const ListenerLimits& limits = held->settings.limits;
  if (begins) {
    state.body.clear();
    state.body_bytes = 0;
    auto refused = refuse_oversize(connection, limits);
    return refused ? reply(connection, std::move(*refused)) : MHD_YES;
  }
  state.body_bytes += upload.size();
  const bool too_large = std::cmp_greater(state.body_bytes, limits.body_bytes);
  if (!upload.empty()) {
    if (!too_large) state.body += upload;
    // A body that comes in chunks cannot be answered before its end, which is not worth a long wait.
    return std::cmp_greater(state.body_bytes, 2 * limits.body_bytes) ? MHD_NO : MHD_YES;
  }
  if (too_large) return reply(connection, body_too_large(limits));
  state.deadline = ConnectionRoster::Clock::time_point::max();
  incoming.peer = state.peer;
  incoming.body = std::move(state.body);
  read_head(connection, incoming);
  return reply(connection, dispatcher.answer(std::move(incoming), held->settings));
}

MHD_Result HttpServer::Parts::reply(MHD_Connection* connection, Response response) {
  ++answers.at(response.status);
  state_of(connection).allow(kPatience);
  return send(connection, std::move(response));
}

HttpServer::HttpServer(ListenerSettings settings, std::vector<Route> routes, SharedRecords& records, Log log)
    : parts_(std::make_unique<Parts>(std::move(settings), std::move(routes), records, std::move(log))) {}

HttpServer::~HttpServer() = default;

const ListenAddress& HttpServer::address() const { return parts_->address; }

std::string HttpServer::url() const {
  const std::shared_ptr<const Setup> setup = parts_->setup();
  const ListenerSettings& settings = setup->settings;
  if (settings.behind_tls_proxy && !settings.names.empty()) return "https://" + settings.names.front();
  const ListenAddress named{settings.names.empty() ? address().host : settings.names.front(), address().port};
  return (settings.has_tls() ? "https://" : "http://") + named.text();
}

void HttpServer::reload(ListenerSettings settings) {
  const ListenerSettings& first = parts_->first->settings;
  if (settings.address.text() != first.address.text() && settings.address.text() != address().text())
    throw InputError("listen", "a change of address needs a restart");
  if (settings.has_tls() != first.has_tls())
    throw InputError("tls_certificate", "turning TLS on or off needs a restart");
  std::shared_ptr<const Setup> setup = checked_setup(std::move(settings));
  const std::scoped_lock lock(parts_->mutex);
  parts_->latest.swap(setup);
}

std::string HttpServer::metrics_page() const {
  std::string page = metric_heading("berth_http_requests_total", "Requests answered.");
  for (std::size_t status = 0; status < kStatuses; ++status) {
    if (const std::int64_t count = parts_->answers.at(status))
      page += fmt::format("berth_http_requests_total{{status=\"{}\"}} {}\n", status, count);
  }
  page += metric_heading("berth_http_connections", "Open connections.");
  page += fmt::format("berth_http_connections {}\n", parts_->roster.size());
  page += metric_heading("berth_http_connections_refused_total", "Connections beyond the limits.");
  return page + fmt::format("berth_http_connections_refused_total {}\n", parts_->turned_away.load());
}

}  // namespace berth::serve
