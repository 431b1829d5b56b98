// Lets Python tests call the power and Prometheus adapters without a platform. It reads the table
// from standard input as JSON, and prints one JSON value.
//
//   adapter_probe manages|is_on|read|switch_on|switch_off HOST
//   adapter_probe survey HOST...
//   adapter_probe diagnose
//   adapter_probe instant QUERY SECONDS
//   adapter_probe range QUERY FROM TO STEP
//   adapter_probe load SNAPSHOT FROM TO STEP
//
// These take a platform's table. `move_step` makes one call, and `move` goes on until the VM has arrived.
//   adapter_probe stop|start PLATFORM VM HOST
//   adapter_probe check PLATFORM VM FROM [TO]
//   adapter_probe move|move_step PLATFORM VM FROM TO
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iostream>
#include <iterator>

#include "formats/snapshot/snapshot_reader.h"
#include "io/clock.h"
#include "platforms/bmc/power.h"
#include "platforms/prometheus/prometheus.h"
#include "platforms/registry.h"

namespace berth {
namespace {

using Words = std::vector<std::string>;

template <typename Value>
std::string or_null(const std::optional<Value>& value) {
  return value ? fmt::to_string(*value) : "null";
}

template <typename Items, typename Convert>
std::string joined(const Items& items, const Convert& convert) {
  std::string text;
  for (const auto& item : items) text += (text.empty() ? "" : ",") + convert(item);
  return text;
}

Millis seconds(const std::string& word) { return from_seconds(std::stod(word)); }

std::string call_power(const JsonValue& table, const Words& words) {
  BmcPower power(table, {});
  const std::string& verb = words.at(0);
  if (verb == "diagnose") {
    return '[' +
           joined(power.diagnose(nullptr),
                  [](const Diagnosis& found) {
                    constexpr std::array kVerdicts{"good", "warning", "bad"};
                    return json_quoted(fmt::format(
                        "{}: {}", kVerdicts.at(static_cast<std::size_t>(found.verdict)), found.finding));
                  }) +
           ']';
  }
  if (verb == "survey") {
    const auto answers = power.survey({words.begin() + 1, words.end()}, Inventory::Look::kThorough);
    return '{' +
           joined(answers,
                  [](const auto& entry) {
                    return fmt::format("{}:[{},{}]", json_quoted(entry.first), or_null(entry.second.on),
                                       json_quoted(entry.second.failure));
                  }) +
           '}';
  }
  const std::string& host = words.at(1);
  if (verb == "manages") return fmt::to_string(power.manages(host));
  if (verb == "is_on") return or_null(power.is_on(host));
  if (verb == "read") {
    const Power::Reading reading = power.read(host);
    return fmt::format("[{},{}]", or_null(reading.watts), json_quoted(reading.degraded));
  }
  if (verb == "switch_on") {
    power.switch_on(host);
  } else {
    ensure(verb == "switch_off", "the verb is known");
    power.switch_off(host);
  }
  return "null";
}

std::string call_client(const JsonValue& table, const Words& words) {
  PromClient client(JsonObject(table, PromClient::keys()), {});
  const PromResult result =
      words.at(0) == "instant"
          ? client.instant(words.at(1), seconds(words.at(2)))
          : client.range(words.at(1), {seconds(words.at(2)), seconds(words.at(3)), seconds(words.at(4))});
  const auto series_json = [](const PromSeries& series) {
    return fmt::format(
        R"({{"labels":{{{}}},"points":[{}]}})",
        joined(series.labels,
               [](const auto& label) { return json_quoted(label.first) + ':' + json_quoted(label.second); }),
        joined(series.points, [](const PromPoint& point) {
          return fmt::format("[{},{}]", to_seconds(point.time), point.value);
        }));
  };
  return fmt::format(R"({{"series":[{}],"warnings":[{}]}})", joined(result.series, series_json),
                     joined(result.warnings, json_quoted));
}

std::string call_history(const JsonValue& table, const Words& words) {
  Words warnings;
  const auto history = Prometheus(table, {}).load(read_snapshot(words.at(1), warnings), seconds(words.at(2)),
                                                  seconds(words.at(3)), seconds(words.at(4)));
  const auto sample_json = [](const LoadSample& sample) {
    return fmt::format("[{},{},{}]", to_seconds(sample.time), or_null(sample.use.cpu),
                       or_null(sample.use.memory));
  };
  return '{' +
         joined(history,
                [&](const auto& vm) {
                  return json_quoted(vm.first) + ":[" + joined(vm.second, sample_json) + ']';
                }) +
         '}';
}

std::string call_guests(const JsonValue& table, const Words& words) {
  const auto platform = std::ranges::find(platforms(), words.at(1), &PlatformInfo::name);
  ensure(platform != platforms().end(), "the platform is known");
  const std::shared_ptr<Guests> guests = platform->connect(table, {}).guests;
  const std::string& verb = words.at(0);
  if (verb == "check") guests->check(words.at(2), words.at(3), words.size() > 4 ? words.at(4) : "");
  if (verb == "stop") guests->stop(words.at(2), words.at(3));
  if (verb == "start") guests->start(words.at(2), words.at(3));
  if (!verb.starts_with("move")) return "null";
  while (!guests->move_stopped(words.at(2), words.at(3), words.at(4))) {
    if (verb == "move_step") return "false";
    sleep_for(kSecond / 10);
  }
  return "true";
}

std::string call(const Words& words) {
  const std::string text(std::istreambuf_iterator<char>(std::cin), {});
  const JsonDocument document = parse_json(text, "table", "a table");
  const JsonValue table(document);
  if (words.at(0) == "check" || words.at(0) == "stop" || words.at(0) == "start" ||
      words.at(0).starts_with("move"))
    return call_guests(table, words);
  if (words.at(0) == "instant" || words.at(0) == "range") return call_client(table, words);
  return words.at(0) == "load" ? call_history(table, words) : call_power(table, words);
}

}  // namespace
}  // namespace berth

int main(int count, char** words) {
  try {
    std::cout << berth::call({words + 1, words + count});
    return 0;
  } catch (const berth::RemoteError& error) {
    constexpr std::array kKinds{"unreachable", "broken", "denied", "refused"};
    std::cerr << kKinds[static_cast<std::size_t>(error.kind())] << ": " << error.what();
  } catch (const berth::InputError& error) {
    std::cerr << "input: " << error.what();
  } catch (const std::exception& error) {
    std::cerr << "internal: " << error.what();
  }
  return 1;
}
