#include "server/routes/placement_body.h"

#include <fmt/core.h>

#include <array>

#include "formats/snapshot/parts.h"
#include "io/secrets.h"
#include "report/text.h"

namespace berth::serve {
namespace {

// The last two are for a reservation.
constexpr auto kKeys = std::to_array<std::string_view>({"cpus", "memory_gib", "requires", "numa_cells",
                                                        "hugepages", "dedicated_cpus", "devices", "tenant",
                                                        "rules", "hosts", "use_spare", "id", "hold_s"});
// A reservation keeps its names, so these bound its memory.
constexpr std::size_t kLongestName = 255;
constexpr std::size_t kMostNames = 32;
constexpr std::size_t kMostHosts = 10'000;
constexpr std::int64_t kLongestHoldSeconds = 600;
constexpr std::size_t kMadeUpIdBytes = 12;

std::string read_name(const JsonValue& value) {
  std::string name = value.name();
  if (name.size() > kLongestName) value.fail(fmt::format("is over the limit of {} bytes", kLongestName));
  if (printable(name) != name) value.fail("holds a control character");
  return name;
}

std::vector<std::string> read_names(const JsonObject& body, std::string_view key, std::size_t most) {
  const auto list = body.find(key);
  return list ? read_set(*list, most, read_name) : std::vector<std::string>();
}

std::shared_ptr<const VmNeeds> read_needs(const JsonObject& body) {
  const auto given = [&body](const char* key) { return body.find(key).has_value(); };
  if (std::ranges::none_of(std::array{"requires", "numa_cells", "hugepages", "dedicated_cpus", "devices"},
                           given))
    return nullptr;
  return std::make_shared<const VmNeeds>(
      VmNeeds{.tags = read_names(body, "requires", kMostNames), .topology = read_vm_topology(body, {}, {})});
}

PlacementQuestion read_question(const JsonObject& body) {
  PlacementQuestion question{.vm = {.size = {body.at("cpus").cpus(), body.at("memory_gib").gib()}}};
  Newcomer& vm = question.vm;
  if (vm.size.cpus == 0) body.at("cpus").fail("must be at least 0.001");
  if (vm.size.memory == 0) body.at("memory_gib").fail("must be at least 1 MiB");
  vm.needs = read_needs(body);
  vm.rules = read_names(body, "rules", kMostNames);
  if (const auto tenant = body.find("tenant")) vm.tenant = read_name(*tenant);
  question.hosts = read_names(body, "hosts", kMostHosts);
  if (question.hosts.empty() && body.find("hosts"))
    body.at("hosts").fail("is empty; leave it out to allow every host");
  if (const auto use_spare = body.find("use_spare")) question.use_spare = use_spare->boolean();
  return question;
}

}  // namespace

PlacementQuestion read_placement_question(const Request& request) {
  const JsonDocument document = request.json();
  return read_question(JsonObject(JsonValue(document), std::span(kKeys).first(kKeys.size() - 2)));
}

ReservationRequest read_reservation_request(const Request& request) {
  const JsonDocument document = request.json();
  const JsonObject body(JsonValue(document), kKeys);
  const auto id = body.find("id");
  ReservationRequest asked{.id = id ? read_name(*id) : random_hex(kMadeUpIdBytes),
                           .question = read_question(body)};
  if (const auto hold = body.find("hold_s"))
    asked.hold_ms = hold->whole_number(1, kLongestHoldSeconds) * kSecond;
  return asked;
}

}  // namespace berth::serve
