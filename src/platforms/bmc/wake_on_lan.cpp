#include "platforms/bmc/wake_on_lan.h"

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <system_error>
#include <vector>

#include "base/remote_error.h"

namespace berth {
namespace {

std::array<std::uint8_t, 6> read_mac(const JsonValue& value) {
  const std::string_view text = value.text();
  std::array<std::uint8_t, 6> mac{};
  bool sound = text.size() == mac.size() * 3 - 1;
  for (std::size_t index = 0; sound && index < mac.size(); ++index) {
    const char* const digits = &text[index * 3];
    sound = std::from_chars(digits, digits + 2, mac[index], 16).ptr == digits + 2 &&
            (index == 0 || digits[-1] == ':' || digits[-1] == '-');
  }
  if (!sound) value.fail("expected a MAC address such as \"52:54:00:12:34:56\"");
  return mac;
}

std::vector<std::uint8_t> magic_packet(const WakeTarget& target) {
  constexpr int kRepeats = 16;
  std::vector<std::uint8_t> packet(target.mac.size(), 0xff);
  for (int repeat = 0; repeat < kRepeats; ++repeat)
    packet.insert(packet.end(), target.mac.begin(), target.mac.end());
  return packet;
}

}  // namespace

WakeTarget read_wake_target(const JsonValue& mac, const JsonValue& broadcast, const JsonValue& port) {
  WakeTarget target{.mac = read_mac(mac),
                    .port = static_cast<std::uint16_t>(port.whole_number(1, UINT16_MAX))};
  if (inet_pton(AF_INET, std::string(broadcast.text()).c_str(), &target.broadcast) != 1)
    broadcast.fail("expected an IPv4 address such as \"192.0.2.255\"");
  return target;
}

void wake(const WakeTarget& target) {
  constexpr int kCopies = 3;  // Nothing resends a lost one.
  const std::vector<std::uint8_t> packet = magic_packet(target);
  const sockaddr_in address{
      .sin_family = AF_INET, .sin_port = htons(target.port), .sin_addr = {target.broadcast}};
  const int allow = 1;
  const int sender = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  int sent = 0;
  if (sender >= 0 && setsockopt(sender, SOL_SOCKET, SO_BROADCAST, &allow, sizeof allow) == 0) {
    while (sent < kCopies && sendto(sender, packet.data(), packet.size(), 0,
                                    reinterpret_cast<const sockaddr*>(&address), sizeof address) >= 0)
      ++sent;
  }
  const int cause = errno;
  if (sender >= 0) close(sender);
  if (sent == 0)
    throw RemoteError(RemoteError::Kind::kRefused, "Wake-on-LAN", std::generic_category().message(cause));
}

}  // namespace berth
