#include "server/http/connection_roster.h"

#include <arpa/inet.h>

#include <algorithm>
#include <array>
#include <condition_variable>

namespace berth::serve {

std::string peer_of(const sockaddr& address) {
  std::array<char, INET6_ADDRSTRLEN> text{};
  if (address.sa_family == AF_INET) {
    inet_ntop(AF_INET, &reinterpret_cast<const sockaddr_in&>(address).sin_addr, text.data(), text.size());
    return text.data();
  }
  in6_addr six = reinterpret_cast<const sockaddr_in6&>(address).sin6_addr;
  if (!IN6_IS_ADDR_V4MAPPED(&six)) std::ranges::fill(std::span(six.s6_addr).last<sizeof six / 2>(), 0);
  inet_ntop(AF_INET6, &six, text.data(), text.size());
  return text.data();
}

ConnectionRoster::ConnectionRoster() : cutter_([this](const std::stop_token& stop) { keep_cutting(stop); }) {}

bool ConnectionRoster::has_room_for(const std::string& peer, const ListenerSettings& settings) const {
  const std::scoped_lock lock(mutex_);
  if (std::ssize(by_socket_) >= settings.limits.connections) return false;
  const auto open = by_peer_.find(peer);
  // All of a proxy's clients come from its address.
  return settings.behind_tls_proxy || open == by_peer_.end() ||
         open->second < settings.limits.connections_per_address;
}

ConnectionRoster::Connection& ConnectionRoster::add(int socket, const std::string& peer) {
  const std::scoped_lock lock(mutex_);
  ++by_peer_[peer];
  Connection& connection = by_socket_[socket];
  connection.socket = socket;
  connection.peer = peer;
  return connection;
}

void ConnectionRoster::remove(const Connection& connection) {
  const std::scoped_lock lock(mutex_);
  if (--by_peer_[connection.peer] == 0) by_peer_.erase(connection.peer);
  by_socket_.erase(by_socket_.find(connection.socket));
}

std::size_t ConnectionRoster::size() const {
  const std::scoped_lock lock(mutex_);
  return by_socket_.size();
}

void ConnectionRoster::keep_cutting(const std::stop_token& stop) {
  std::condition_variable_any sleeper;
  std::unique_lock lock(mutex_);
  while (!sleeper.wait_for(lock, stop, std::chrono::milliseconds(500),
                           [&stop] { return stop.stop_requested(); })) {
    const Clock::time_point now = Clock::now();
    for (const auto& [socket, connection] : by_socket_) {
      if (connection.deadline.load() < now) shutdown(socket, SHUT_RDWR);
    }
  }
}

}  // namespace berth::serve
