// The connections to one host, and the time limit that libvirt's calls lack.
#pragma once

#include <chrono>
#include <functional>
#include <future>
#include <map>
#include <memory>
#include <thread>
#include <type_traits>
#include <utility>

#include "platforms/libvirt/api.h"
#include "platforms/libvirt/settings.h"

namespace berth::libvirt {

enum class Access : std::uint8_t { kRead, kWrite };

template <typename Result>
bool ends_within(const std::future<Result>& call, Millis time) {
  return call.wait_for(std::chrono::milliseconds(time)) == std::future_status::ready;
}

// A call cannot be interrupted, so it runs on a thread of its own, which is left behind if it hangs.
// `work` takes a virConnect*, and must therefore own all else that it uses. For one thread at a time.
class Link {
 public:
  Link(HostSettings host, Millis timeout_ms) : host_(std::move(host)), timeout_ms_(timeout_ms) {}

  const HostSettings& host() const { return host_; }
  Millis timeout_ms() const { return timeout_ms_; }
  RemoteError error(RemoteError::Kind kind, const std::string& cause) const;

  // Returns what `work` does, or throws a RemoteError. `extra_ms` adds to the time limit.
  template <typename Work>
  auto call(Access access, Work work, Millis extra_ms = 0) {
    return await(launch(access, std::move(work)), timeout_ms_ + extra_ms);
  }

  // Connects, and then leaves `work` running.
  template <typename Work>
  auto launch(Access access, Work work) {
    return detach([connection = connect(access), work = std::move(work)] { return work(connection.get()); });
  }

  template <typename Work>
  static std::future<std::invoke_result_t<Work>> detach(Work work) {
    std::packaged_task<std::invoke_result_t<Work>()> task(std::move(work));
    auto result = task.get_future();
    std::thread(std::move(task)).detach();
    return result;
  }

 private:
  using Connection = std::shared_ptr<virConnect>;

  template <typename Result>
  Result await(std::future<Result> call, Millis limit_ms) {
    if (!ends_within(call, limit_ms)) {
      const auto kept = std::make_shared<std::future<Result>>(std::move(call));
      give_up([kept] { return ends_within(*kept, 0); }, limit_ms);
    }
    try {
      return call.get();
    } catch (const CallError& failure) {
      throw error(failure.kind(), failure.what());
    }
  }

  Connection connect(Access access);
  [[noreturn]] void give_up(std::function<bool()> has_ended, Millis waited_ms);

  HostSettings host_;
  Millis timeout_ms_;
  std::map<Access, Connection> connections_;
  std::vector<std::function<bool()>> hung_calls_;  // Each tells whether it has ended since.
};

// Every host's link, which the parts of the adapter share.
class Links {
 public:
  explicit Links(Settings settings);

  const Settings& settings() const { return settings_; }
  std::size_t size() const { return links_.size(); }
  Link& at(const std::string& host);
  // Visits the hosts at the same time, so that a dead one delays no other.
  void for_each(const std::function<void(std::size_t, Link&)>& visit);

 private:
  Settings settings_;
  std::vector<Link> links_;
};

}  // namespace berth::libvirt
