// IPMI 2.0 over the network, through ipmitool.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/phrases.h"
#include "formats/numbers.h"
#include "formats/text.h"
#include "io/subprocess.h"
#include "platforms/bmc/bmc.h"
#include "platforms/words.h"

namespace berth {
namespace {

using Kind = RemoteError::Kind;

struct Symptom {
  std::string_view sign;
  Kind kind;
  std::string_view cause;
};

constexpr std::string_view kLowPrivilege = "the user's privilege, or the `privilege` setting, is too low";

constexpr std::array kLoginSymptoms{
    Symptom{"RAKP 2 HMAC is invalid", Kind::kDenied, "the password is wrong"},
    Symptom{"unauthorized name", Kind::kDenied, "it does not know the user"},
    Symptom{"unauthorized role", Kind::kDenied, kLowPrivilege},
    Symptom{"Set Session Privilege Level to", Kind::kDenied, kLowPrivilege},
    Symptom{"algorithm", Kind::kRefused, "it does not accept the cipher suite; set `cipher`, often to 3"},
    Symptom{"cipher suite", Kind::kRefused, "it does not accept the cipher suite; set `cipher`, often to 3"},
    Symptom{"indicates an error", Kind::kRefused, "it refused the login"}};

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  for (const std::string& line : split(text, "\n")) {
    if (!trimmed(line).empty()) lines.emplace_back(trimmed(line));
  }
  return lines;
}

// From a line such as "Drive Fault : true". Empty if there is none.
std::string field(const std::string& report, std::string_view name) {
  for (const std::string_view line : lines_of(report)) {
    const std::size_t colon = line.find(':');
    if (colon != std::string_view::npos && trimmed(line.substr(0, colon)) == name)
      return std::string(trimmed(line.substr(colon + 1)));
  }
  return "";
}

class IpmiBmc : public Bmc {
 public:
  explicit IpmiBmc(IpmiSettings settings)
      : settings_(std::move(settings)),
        place_(fmt::format("IPMI at {}:{}", settings_.address, settings_.port)) {}

  bool is_on() override { return field(chassis_status(), "System Power") == "on"; }

  Power::Reading read() override {
    const std::string status = chassis_status();
    std::vector<std::string> faults;
    for (const char* fault :
         {"Power Overload", "Main Power Fault", "Power Control Fault", "Drive Fault", "Cooling/Fan Fault"}) {
      if (field(status, fault) == "true") faults.push_back(lower_case(fault));
    }
    return {.watts = watts(), .degraded = list_text(faults)};
  }

  void press(Switch which) override { require({"chassis", "power", which == Switch::kOn ? "on" : "soft"}); }

  void check(Switch /*which*/) override {
    if (settings_.privilege == "USER") throw RemoteError(Kind::kDenied, place_, std::string(kLowPrivilege));
  }

 private:
  std::string chassis_status() const {
    std::string status = require({"chassis", "status"});
    const std::string power = field(status, "System Power");
    if (power != "on" && power != "off")
      throw RemoteError(Kind::kBroken, place_, "its status has no power state");
    return status;
  }

  std::optional<double> watts() const {
    const ProgramResult result = run({"dcmi", "power", "reading"});
    // Many controllers have no meter, and say so by rejecting the command.
    if (result.status != 0 && !mentions(result.err, "DCMI request failed because")) throw failure(result);
    if (field(result.out, "Power reading state is") != "activated") return std::nullopt;
    const std::string reading = field(result.out, "Instantaneous power reading");
    const std::optional<double> number = plain_number(reading.substr(0, reading.find(' ')));
    constexpr double kNoReading = 0xffff;
    return number > 0 && number < kNoReading ? number : std::nullopt;
  }

  std::string require(const std::vector<std::string>& command) const {
    ProgramResult result = run(command);
    if (result.status != 0) throw failure(result);
    return std::move(result.out);
  }

  ProgramResult run(const std::vector<std::string>& command) const {
    // Without -v, a wrong password and a dead controller give the same message.
    std::vector<std::string> words{"ipmitool", "-v", "-I", "lanplus", "-E"};
    words.insert(words.end(), {"-H", settings_.address, "-p", std::to_string(settings_.port)});
    words.insert(words.end(), {"-U", settings_.user, "-L", settings_.privilege});
    words.insert(words.end(), {"-C", std::to_string(settings_.cipher)});
    words.insert(words.end(), command.begin(), command.end());
    try {
      return run_process(words, {{"IPMITOOL_PASSWORD", settings_.password}}, settings_.timeout_ms);
    } catch (const RemoteError& error) {
      throw RemoteError(error.kind(), place_, error.what());
    }
  }

  RemoteError failure(const ProgramResult& result) const {
    if (mentions(result.err, "Unable to establish")) {
      for (const Symptom& symptom : kLoginSymptoms) {
        if (mentions(result.err, symptom.sign)) return {symptom.kind, place_, std::string(symptom.cause)};
      }
      return {Kind::kUnreachable, place_, "it does not answer"};
    }
    // Earlier lines are about optional features that ipmitool probes for.
    const std::vector<std::string> lines = lines_of(result.err);
    const std::string last = lines.empty() ? fmt::format("status {}", result.status) : lines.back();
    if (last.ends_with("failed: Insufficient privilege level"))
      return {Kind::kDenied, place_, std::string(kLowPrivilege)};
    return {Kind::kBroken, place_, "ipmitool failed with " + in_quotes(last)};
  }

  IpmiSettings settings_;
  std::string place_;
};

}  // namespace

std::unique_ptr<Bmc> ipmi_bmc(IpmiSettings settings) {
  return std::make_unique<IpmiBmc>(std::move(settings));
}

}  // namespace berth
