// Calls to Nova and Placement, with a token that is renewed as needed.
#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "platforms/openstack/keystone.h"

namespace berth::openstack {

// Nova's microversions, by the number after "2.".
inline constexpr int kLeastVersion = 69;  // 2.68 ends forced moves, and 2.69 reveals a cell that is down.
inline constexpr int kEventDetailsVersion = 84;
inline constexpr int kPinnedZoneVersion = 96;

struct Call {
  std::string method = "GET";
  std::string path;  // From the service's endpoint, with its query.
  std::string body;
  std::string service = "compute";
  int version = kLeastVersion;  // Nova's newest is used if that is older.
  bool may_be_missing = false;  // A 404 is an answer, not an error.
};

using ReadJson = std::function<void(const JsonValue&)>;

// Every failure is a RemoteError.
class Session {
 public:
  explicit Session(Settings settings);

  const Settings& settings() const { return settings_; }
  Login login();
  std::string endpoint(const std::string& service);
  // Throws if it is older than kLeastVersion.
  int newest_version();
  // How far Nova's clock is ahead of this one, at least. Absent if its replies have no date.
  std::optional<Millis> clock_lead() const { return clock_lead_; }

  HttpReply send(const Call& call);
  // False for a 404 that the call allows.
  bool read(const Call& call, const ReadJson& read_root);
  // Asks Placement for each, several at a time, so `read_root` is called from several threads.
  void read_each(const std::vector<std::string>& paths,
                 const std::function<void(std::size_t, const JsonValue&)>& read_root);

  // Throws a denial unless the user passes the call's policy. The call must be on something that does not
  // exist, since Nova has no other way to ask about a right. An admin is not asked.
  void require_right(const Call& call);

  RemoteError broken(const std::string& cause);

 private:
  // The token, and the service's endpoint. It renews a token that is old, or is `rejected`.
  std::pair<std::string, std::string> access(HttpClient& client, const std::string& service,
                                             const std::string& rejected);
  void renew_if_due(HttpClient& client, const std::string& rejected);
  HttpReply exchange(HttpClient& client, const Call& call, const std::string& version);

  Settings settings_;
  HttpClient client_;
  std::mutex login_mutex_;
  Login login_;
  std::optional<int> newest_version_;
  std::optional<Millis> clock_lead_;
};

}  // namespace berth::openstack
