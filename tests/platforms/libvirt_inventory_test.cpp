#include <gmock/gmock.h>

#include "fleet/fit.h"
#include "platforms/libvirt/assemble.h"
#include "support/input_errors.h"

namespace berth::libvirt {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class LibvirtInventory : public testing::Test {
 protected:
  LibvirtInventory() {
    for (const char* id : {"a", "b", "c"}) {
      hosts.push_back({.id = id,
                       .size = {8 * kCpu, 32 * kGib},
                       .capabilities = {.cpu = {.vendor = "Intel", .model = "new"}},
                       .model_features = {{"old", {"sse"}}, {"new", {"sse", "avx"}}}});
    }
  }

  SeenDomain& add(std::size_t host, Phase phase = Phase::kRunning, const std::string& uuid = "u1") {
    return hosts[host].domains.emplace_back(SeenDomain{.domain = {.name = "db",
                                                                  .uuid = uuid,
                                                                  .size = {kCpu, kGib},
                                                                  .cpu = {.mode = "custom", .model = "old"}},
                                                       .phase = phase});
  }

  Snapshot snapshot() { return assemble(hosts, settings, warnings); }
  SnapshotVm only_vm() {
    const Snapshot whole = snapshot();
    EXPECT_EQ(whole.vms.size(), 1);
    return whole.vms.at(0);
  }

  // The hosts that have all that the first VM requires.
  std::string suitable() {
    const Snapshot whole = snapshot();
    std::string names;
    for (const SnapshotHost& host : whole.hosts) {
      if (missing_tag(whole.vms.at(0).spec, host.spec) == nullptr) names += host.spec.name;
    }
    return names;
  }

  std::vector<Survey> hosts;
  Settings settings;
  std::vector<std::string> warnings;
};

TEST_F(LibvirtInventory, AMigratingDomainIsOneVmOnItsSource) {
  add(0, Phase::kMigrating);
  add(1);
  EXPECT_TRUE(only_vm().moving);
  EXPECT_EQ(only_vm().host, HostId(1));
  EXPECT_THAT(warnings, testing::IsEmpty());
}

TEST_F(LibvirtInventory, ALeftoverDefinitionIsIgnoredButASecondRunningCopyIsNot) {
  add(0, Phase::kStopped);
  add(1);
  EXPECT_TRUE(only_vm().spec.migratable);
  add(2);
  EXPECT_FALSE(only_vm().spec.migratable);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("db is active at once on b and c")));
}

TEST_F(LibvirtInventory, DomainsThatShareANameGoByTheirUuids) {
  add(0, Phase::kRunning, "u2");
  add(1);
  const Snapshot whole = snapshot();
  EXPECT_EQ(whole.vms.at(0).spec.label(), "u1 (db)");
  EXPECT_EQ(whole.vms.at(1).spec.label(), "u2 (db)");
}

TEST_F(LibvirtInventory, ASilentHostKeepsItsVmsButNotTheirLoad) {
  add(0).cpu_used = kCpu;
  hosts[0].failure = RemoteError(RemoteError::Kind::kUnreachable, "a", "no answer");
  EXPECT_EQ(snapshot().hosts.at(0).state, HostState::kFailed);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("a counts as failed")));
  EXPECT_EQ(only_vm().cpu_used, std::nullopt);
  add(2);
  EXPECT_EQ(only_vm().host, HostId(2));
}

TEST_F(LibvirtInventory, AGuestNeedsOnlyTheCpuFeaturesThatItReallyUses) {
  hosts[1].capabilities.cpu.model = "old";
  hosts[2].capabilities.cpu.vendor = "AMD";
  SeenDomain& guest = add(0);
  guest.domain.cpu.features = {"hypervisor"};
  EXPECT_EQ(suitable(), "ab");
  guest.domain.cpu.features.insert("avx");
  EXPECT_EQ(suitable(), "a");
  guest.domain.cpu = {.mode = "host-passthrough"};
  EXPECT_EQ(suitable(), "a");
  guest.phase = Phase::kStopped;
  EXPECT_EQ(suitable(), "abc");
}

TEST_F(LibvirtInventory, StorageIsSharedOnlyWithTheSameSourceAtTheSamePath) {
  hosts[0].pools = {{.name = "x", .path = "/vms", .source = "nas:/vms"}};
  hosts[1].pools = {{.name = "y", .path = "/vms", .source = "nas:/vms"}};
  hosts[2].pools = {{.name = "x", .path = "/vms", .source = "other:/vms"}};
  SeenDomain& guest = add(0);
  guest.domain.disks = {{.target = "vda", .paths = {"/vms/db"}}};
  EXPECT_EQ(suitable(), "ab");
  guest.domain.disks = {{.target = "vda", .pool = "x"}};
  EXPECT_EQ(suitable(), "a");
}

TEST_F(LibvirtInventory, ALocalFileHoldsAVmInPlace) {
  settings.shared_paths = {"/vms"};
  SeenDomain& guest = add(0);
  for (const char* path : {"/vms2/base", "/vms/../base"}) {
    guest.domain.disks = {{.target = "vda", .paths = {"/vms/db", path}}};
    EXPECT_THAT(only_vm().spec.needs->obstacle, HasSubstr(path));
  }
  guest.domain.disks.clear();
  guest.domain.nvram = "/var/lib/libvirt/qemu/nvram/db.fd";
  EXPECT_TRUE(only_vm().spec.migratable);
  guest.phase = Phase::kStopped;
  EXPECT_FALSE(only_vm().spec.migratable);
}

Settings settings_from(const std::string& json) {
  const JsonDocument document = parse_json(json, "berth.toml", "a table");
  return read_settings(JsonValue(document));
}

TEST(LibvirtSettings, MistakesAreNamedAndPasswordsAreNot) {
  const auto refusal = [](const std::string& json) { return [json] { settings_from(json); }; };
  const std::string host = R"({"id": "a", "uri": "qemu+ssh://root@a.example:22/system"})";
  EXPECT_FALSE(settings_from(R"({"hosts": [)" + host + "]}").unsafe_migration);
  EXPECT_THAT(refusal(R"({"hosts": []})"), refuses("at least one host"));
  EXPECT_THAT(refusal(R"({"hosts": [)" + host + "," + host + "]}"), refuses("used twice"));
  EXPECT_THAT(refusal(R"({"shared_paths": ["/"], "hosts": [)" + host + "]}"), refuses("absolute path"));
  EXPECT_THAT(refusal(R"({"guard": {"roll_back": ["db"]}, "hosts": [)" + host + "]}"),
              refuses("also be listed"));
  EXPECT_THAT(refusal(R"({"hosts": [{"id": "a", "uri": "qemu+ssh://root:hunter2@a.example/system"}]})"),
              testing::AllOf(refuses("password"), testing::Not(refuses("hunter2"))));
}

TEST(LibvirtSettings, TheStarterNamesHostsAfterTheirUris) {
  const std::vector<std::string> uris{"qemu+ssh://root@kvm1:22/system", "qemu:///system"};
  EXPECT_THAT(starter_table(uris), testing::AllOf(HasSubstr("id = \"kvm1\""), HasSubstr("id = \"host2\"")));
}

}  // namespace
}  // namespace berth::libvirt
