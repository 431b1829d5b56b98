// Counts the open connections, and cuts those whose clients take too long. Any thread may use it.
#pragma once

#include <sys/socket.h>

#include <atomic>
#include <chrono>
#include <map>
#include <mutex>
#include <string>
#include <thread>

#include "config/listener_settings.h"
#include "server/http/certificate.h"

namespace berth::serve {

// What limits count by: an IPv4 address, or the /64 of an IPv6 one, since one machine may have all of that.
std::string peer_of(const sockaddr& address);

class ConnectionRoster {
 public:
  using Clock = std::chrono::steady_clock;

  struct Connection {
    int socket = -1;
    std::string peer;
    Certificate certificate;  // Its session may outlast a reload.
    // Unlike a limit on silence, a trickle of bytes does not put it off.
    std::atomic<Clock::time_point> deadline = Clock::time_point::max();
    // Of the request that is arriving. Only the connection's own thread uses them.
    std::string body;
    std::size_t body_bytes = 0;  // Those that were not kept included.

    void allow(Millis time) { deadline = Clock::now() + std::chrono::milliseconds(time); }
  };

  ConnectionRoster();

  bool has_room_for(const std::string& peer, const ListenerSettings& settings) const;
  Connection& add(int socket, const std::string& peer);
  // Before its socket is closed.
  void remove(const Connection& connection);
  std::size_t size() const;

 private:
  void keep_cutting(const std::stop_token& stop);

  mutable std::mutex mutex_;
  std::map<int, Connection> by_socket_;
  std::map<std::string, std::int64_t> by_peer_;
  std::jthread cutter_;
};

}  // namespace berth::serve
