#include "platforms/bmc/power.h"

#include <fmt/core.h>

#include <chrono>
#include <functional>

#include "base/parallel.h"
#include "formats/text.h"
#include "io/subprocess.h"

namespace berth {
namespace {

using Verdict = Diagnosis::Verdict;

// Returns why each call failed, or nothing for one that did not. Dead controllers wait out their time
// limits together, and no call begins after `limit_ms`.
std::vector<std::string> ask_each(std::size_t count, Millis limit_ms,
                                  const std::function<void(std::size_t)>& ask) {
  constexpr unsigned kAtOnce = 64;
  const auto began = std::chrono::steady_clock::now();
  std::vector<std::string> failures(count);
  parallel_for(count, kAtOnce, [&](std::size_t index) {
    const auto spent =
        std::chrono::duration_cast<std::chrono::milliseconds>(std::chrono::steady_clock::now() - began);
    if (spent.count() > limit_ms) {
      failures[index] = "not asked, as the others took all of survey_time";
      return;
    }
    try {
      ask(index);
    } catch (const RemoteError& error) {
      failures[index] = error.what();
    }
  });
  return failures;
}

void run_shutdown_command(const std::string& name, const HostSwitch& host) {
  const ProgramResult result = run_process(host.shutdown_command, {}, host.timeout_ms);
  if (result.status == 0) return;
  // It may have worked all the same, as when the host drops an ssh connection on its way down.
  throw RemoteError(RemoteError::Kind::kBroken, "the shutdown_command of " + name,
                    fmt::format("it ended with status {}: {}", result.status, in_quotes(result.err)));
}

Diagnosis diagnose_host(const HostSwitch& host, bool seen_up) {
  if (!host.bmc) {
    if (host.shutdown_command.empty()) {
      return {.verdict = Verdict::kWarning,
              .finding = "Wake-on-LAN cannot switch it off, so its power is left alone",
              .remedy = "Give it a shutdown_command"};
    }
    return {.finding =
                fmt::format("Wake-on-LAN and a shutdown command, which cannot be checked; switching is {}",
                            host.enabled ? "enabled" : "disabled")};
  }
  const bool on = host.bmc->is_on();
  if (seen_up && !on) {
    return {.verdict = Verdict::kBad,
            .finding = "the host is up, but its BMC says that it is off",
            .remedy = "Check that the address is not that of another host's BMC"};
  }
  const Power::Reading reading = host.bmc->read();
  if (host.enabled && !host.wake_target) host.bmc->check(Bmc::Switch::kOn);
  if (host.enabled && host.shutdown_command.empty()) host.bmc->check(Bmc::Switch::kGracefulOff);
  if (!reading.degraded.empty()) {
    return {.verdict = Verdict::kWarning,
            .finding = "its hardware is degraded: " + reading.degraded,
            .remedy = "Drain the host, and see its controller's event log"};
  }
  return {.finding =
              fmt::format("{} by {}, {}; switching is {}", on ? "on" : "off", host.method,
                          reading.watts ? fmt::format("drawing {:.0f} W", *reading.watts) : "with no watts",
                          host.enabled ? "enabled" : "disabled")};
}

}  // namespace

bool BmcPower::manages(const std::string& host) const {
  const auto found = settings_.hosts.find(host);
  return found != settings_.hosts.end() && found->second.enabled &&
         (found->second.bmc || !found->second.shutdown_command.empty());
}

const HostSwitch& BmcPower::managed(const std::string& host) const {
  if (!manages(host))
    throw RemoteError(RemoteError::Kind::kRefused, host, "[power] does not let Berth switch this host");
  return settings_.hosts.at(host);
}

Bmc* BmcPower::bmc_of(const std::string& host) const {
  const auto found = settings_.hosts.find(host);
  return found == settings_.hosts.end() ? nullptr : found->second.bmc.get();
}

void BmcPower::switch_on(const std::string& host) {
  const HostSwitch& means = managed(host);
  if (means.wake_target) {
    wake(*means.wake_target);
  } else if (!means.bmc->is_on()) {  // Many controllers answer a request for the present state with an error.
    means.bmc->press(Bmc::Switch::kOn);
  }
}

void BmcPower::switch_off(const std::string& host) {
  const HostSwitch& means = managed(host);
  if (!means.wake_target) means.bmc->check(Bmc::Switch::kOn);  // Or it could never be woken.
  if (!means.shutdown_command.empty()) {
    run_shutdown_command(host, means);
  } else if (means.bmc->is_on()) {  // On some boards the soft switch also turns a host on.
    means.bmc->press(Bmc::Switch::kGracefulOff);
  }
}

std::optional<bool> BmcPower::is_on(const std::string& host) {
  Bmc* const bmc = bmc_of(host);
  return bmc != nullptr ? std::optional(bmc->is_on()) : std::nullopt;
}

Power::Reading BmcPower::read(const std::string& host) {
  Bmc* const bmc = bmc_of(host);
  return bmc != nullptr ? bmc->read() : Reading{};
}

std::string BmcPower::method(const std::string& host) const {
  const auto found = settings_.hosts.find(host);
  return found == settings_.hosts.end() ? "" : found->second.method;
}

std::map<std::string, BmcPower::Answer> BmcPower::survey(const std::vector<std::string>& hosts,
                                                         Inventory::Look look) {
  std::map<std::string, Answer> answers;
  std::vector<std::string> asked;
  for (const std::string& host : hosts) {
    if (bmc_of(host) != nullptr && answers.try_emplace(host).second) asked.push_back(host);
  }
  const std::vector<std::string> failures =
      ask_each(asked.size(), settings_.survey_ms, [&](std::size_t index) {
        Answer& answer = answers.at(asked[index]);
        answer.on = is_on(asked[index]);
        if (look == Inventory::Look::kThorough) answer.reading = read(asked[index]);
      });
  for (std::size_t index = 0; index < asked.size(); ++index)
    answers.at(asked[index]).failure = failures[index];
  return answers;
}

std::vector<Diagnosis> BmcPower::diagnose(const Snapshot* snapshot) {
  std::vector<std::string> names;
  for (const auto& entry : settings_.hosts) names.push_back(entry.first);
  std::map<std::string, HostState> states;
  if (snapshot != nullptr) {
    for (const SnapshotHost& host : snapshot->hosts) states[host.spec.name] = host.state;
  }
  std::vector<Diagnosis> found(names.size());
  const std::vector<std::string> failures =
      ask_each(names.size(), settings_.survey_ms, [&](std::size_t index) {
        const auto state = states.find(names[index]);
        if (snapshot != nullptr && state == states.end()) {
          found[index] = {.verdict = Verdict::kWarning,
                          .finding = "the cluster has no such host",
                          .remedy = "Name the table by the host's id, as berth snapshot shows it"};
        } else {
          found[index] =
              diagnose_host(settings_.hosts.at(names[index]), state != states.end() && is_up(state->second));
        }
      });
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (!failures[index].empty()) {
      found[index] = {.verdict = manages(names[index]) ? Verdict::kBad : Verdict::kWarning,
                      .finding = failures[index],
                      .remedy = fmt::format("Check the controller, and [power.hosts.{}]", names[index])};
    }
    found[index].subject = "power of " + names[index];
  }
  return found;
}

}  // namespace berth
