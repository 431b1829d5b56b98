#include <gmock/gmock.h>

#include <string>
#include <utility>
#include <vector>

#include "formats/limits.h"
#include "formats/snapshot_rig.h"
#include "support/input_errors.h"

namespace berth {
namespace {

class SnapshotErrors : public SnapshotRig {
 protected:
  // Each case is a file's text, and a part of the message that refuses it.
  void expect_refusals(const std::vector<std::pair<std::string, std::string>>& cases) {
    for (const auto& [text, message] : cases) EXPECT_THAT(reading(text), refuses("cluster.json: ", message));
  }
  static std::string host(const std::string& keys) { return cluster({.host = keys}); }
  static std::string vm(const std::string& keys) { return cluster({.vm = keys}); }
};

TEST_F(SnapshotErrors, AMisspeltKeyOrWordGetsAHint) {
  expect_refusals({
      {vm(R"("cpu_usd": 1)"), R"(vms[0] ("x").cpu_usd: unknown key; did you mean cpu_used?)"},
      {host(R"("Keep-On": true)"), R"(hosts[0] ("a")."Keep-On": unknown key; did you mean keep_on?)"},
      {host(R"("reserved_memory": 1)"), "did you mean reserved_memory_gib?"},
      {cluster({.top = R"("colour": null)"}), "colour: unknown key; expected one of version, cluster,"},
      {vm(R"("state": "runing")"), R"(.state: "runing" is unknown; did you mean running?)"},
      {host(R"("state": "up")"), "expected one of on, off, maintenance, failed"},
  });
}

TEST_F(SnapshotErrors, KeysAndIdsMustBeUnique) {
  expect_refusals({
      {vm(R"("devices": {"cpus": 1}, "cpus": 2)"), R"(vms[0] ("x").cpus: the key is given twice)"},
      {host(R"("hugepages_gib": {"2M": 1, "2048K": 1})"), "this page size is given twice"},
      {R"({"hosts": [{"id": 1, "cpus": 1, "memory_gib": 1}, {"id": "1", "cpus": 1, "memory_gib": 1}]})",
       R"(hosts[1] ("1"): "1" is a duplicate of the id of hosts[0])"},
      {with_rules(R"({"id": "rule-2", "type": "apart", "vms": []}, {"type": "apart", "vms": []})"),
       R"(rules[1]: "rule-2" is a duplicate of the id of rules[0])"},
  });
}

TEST_F(SnapshotErrors, AnUnknownIdIsNamed) {
  expect_refusals({
      {with_rules(R"({"type": "apart", "vms": ["x", "Y"]})"),
       R"(rules[0].vms[1]: "Y" is unknown: nothing in vms has that id; did you mean "y"?)"},
      {with_rules(R"({"type": "on_hosts", "vms": ["x"], "hosts": ["ghost"]})"), R"("ghost" is unknown)"},
      {R"({"hosts": [{"id": "alpha", "cpus": 1, "memory_gib": 1}], "vms": [{"id": 7, "host": "alhpa"}]})",
       R"(vms[0] (7).host: "alhpa" is unknown: nothing in hosts has that id; did you mean "alpha"?)"},
  });
}

TEST_F(SnapshotErrors, AValueMustHaveItsTypeAndRange) {
  expect_refusals({
      {vm(R"("cpu_used": "2")"), R"(cpu_used: expected a number, not the text "2")"},
      {vm(R"("migratable": 0)"), "expected true or false, not the number 0"},
      {vm(R"("requires": "ssd")"), "expected a list"},
      {vm(R"("requires": [" "])"), "requires[0]: is empty"},
      {vm(R"("memory_used_gib": -1)"), "memory_used_gib: -1 is negative"},
      {vm(R"("cpu_used": 1e300)"), "above the limit"},
      {vm(R"("cpu_used": 18446744073709551615)"), "above the limit"},
      {vm(R"("numa_cells": 1.5)"), "expected a whole number, not the number 1.5"},
      {vm(R"("hugepages": 2048)"), "is not a page size"},
      {vm(R"("hugepages": "3M")"), "is not a page size"},
      {vm(R"("last_moved": 1700000000000)"), "divide by 1000"},
      {host(R"("watts": [100])"), "the idle and the full-load power"},
      {host(R"("cpu_overcommit": 0)"), "below the least allowed"},
      {cluster({.top = R"("memory_margin": 5)"}), "write 5%"},
      {R"({"hosts": [{"id": "a", "cpus": 0, "memory_gib": 1}]})", "more than zero cpus"},
      {R"({"hosts": [{"id": "a", "cpus": 1, "memory_gib": null}]})", "needs a value for the key memory_gib"},
      {R"({"hosts": [null]})", "hosts[0]: expected an object"},
      {R"({"hosts": []})", "lists no hosts"},
  });
}

TEST_F(SnapshotErrors, PartsMustFitTheirHost) {
  const std::string one_cell = R"("numa_cells": [{"cpus": 16, "memory_gib": 64}])";
  expect_refusals({
      {host(R"("reserved_memory_gib": 64)"), "leaves no memory for VMs"},
      {host(R"("reserved_memory_gib": 8, "hugepages_gib": {"2M": 30, "1G": 30})"),
       "60 GiB is more than the 56"},
      {host(R"("dedicated_cpus": 17)"), "17 cpus is more than the host's 16"},
      {host(R"("numa_cells": [{"cpus": 8, "memory_gib": 65}])"), "65 GiB is more than the host's 64"},
      {cluster({.host = one_cell, .vm = R"("pinned_cells": [1])"}), "there is no cell 1"},
      {vm(R"("pinned_cells": [0, 0])"), "names a cell twice"},
      {vm(R"("pinned_cells": [0], "numa_cells": 2)"), "is 2, but pinned_cells lists 1"},
  });
}

TEST_F(SnapshotErrors, ARuleTakesOnlyTheKeysOfItsType) {
  expect_refusals({
      {with_rules(R"({"type": "apart", "vms": ["x"], "hosts": ["a"]})"),
       "rules[0].hosts: does not belong in a rule of type apart"},
      {with_rules(R"({"type": "together", "vms": ["x"], "max": 2})"), "max: does not belong"},
      {with_rules(R"({"type": "on_hosts", "vms": ["x"], "level": "rack"})"), "level: does not belong"},
      {with_rules(R"({"type": "on_hosts", "vms": ["x"], "hosts": []})"), "lists no hosts"},
      {with_rules(R"({"type": "apart", "vms": ["x"], "max": 0})"), "below the least allowed, 1"},
  });
}

TEST_F(SnapshotErrors, ANewerVersionIsNamedBeforeItsNewKeys) {
  expect_refusals({{R"({"zones": [], "version": 2})", "version 2 is newer"}});
}

TEST_F(SnapshotErrors, BadSyntaxGivesItsLineAndColumn) {
  expect_refusals({
      {"{\"hosts\": [\n {\"id\": \"é\",}]}", "line 2, column 13: JSON allows no comma"},
      {"\ufeff{ // note\n}", "line 1, column 3: JSON allows no comments"},
      {"// note\n{}", "line 1, column 1: JSON allows no comments"},
      {"{'hosts': []}", "line 1, column 2: expected a number, true, false, null, or text in straight"},
      {"{\"hosts\": [", "line 1, column 12: the file ends too early"},
      {"{\"cluster\": \"caf\xe9\"}", "not UTF-8"},
      {"{\"version\": 1e999}", "the number is too large"},
      {R"({"hosts": [{} {}]})", "line 1, column 15: expected a comma or ]"},
      {"{} {}", "expected end of input"},
  });
}

TEST_F(SnapshotErrors, AnotherKindOfFileIsRecognised) {
  expect_refusals({
      {R"({"summary": "Nothing to do.", "actions": [], "blockers": []})", "is a plan"},
      {"id,cpus,memory_gib\na,4,8\n", "looks like a table"},
      {"[]", "is not a snapshot"},
      {" \n", "is empty"},
      {std::string("{\0}\0", 4), "is not UTF-8 text"},
  });
  EXPECT_THAT([&] { read_snapshot(dir / "absent.json", warnings); }, refuses("absent.json: cannot be read"));
}

TEST_F(SnapshotErrors, AFileAboveALimitIsRefused) {
  std::string many_hosts = R"({"hosts": [{})";
  for (std::size_t count = 0; count < limits::kSnapshotHosts; ++count) many_hosts += ",{}";
  expect_refusals({
      {std::string(1'000'000, '['), "limit of 32 levels of nesting"},
      {many_hosts + "]}", "hosts: has more than the limit of 100000 entries"},
      {vm(R"("name": ")" + std::string(5000, 'n') + '"'), "longer than the limit of 4096 bytes"},
  });
}

TEST_F(SnapshotErrors, CoverUplinksReliabilityAndWorkingSets) {
  EXPECT_THAT(reading(cluster({.host = R"("uplink_gbps": 40)"})), refuses("uplink_gbps:", "needs a rack"));
  EXPECT_THAT(reading(cluster({.host = R"("availability": "120%")"})), refuses("availability:", "whole"));
  EXPECT_THAT(reading(cluster({.host = R"("mtbf_s": 0)"})), refuses("mtbf_s:", "above zero"));
  EXPECT_THAT(reading(cluster({.host = R"("create_s": "soon")"})), refuses("create_s:", "not a duration"));
  EXPECT_THAT(reading(cluster({.vm = R"("working_set_gib": 9)"})), refuses("working_set_gib:", "memory_gib"));
}

}  // namespace
}  // namespace berth
