#include <gmock/gmock.h>

#include "platforms/libvirt/api.h"
#include "platforms/libvirt/xml.h"

namespace berth::libvirt {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;
using testing::ThrowsMessage;

std::string domain_xml(const std::string& parts, const std::string& memory = "2097153") {
  return "<domain type='kvm'><name>db</name><uuid>u1</uuid><memory unit='KiB'>" + memory +
         "</memory><vcpu current='2'>8</vcpu><os><type arch='x86_64' machine='pc-q35-7.2'>hvm</type></os>" +
         parts + "</domain>";
}

Domain with_devices(const std::string& devices) {
  return read_domain(domain_xml("<devices>" + devices + "</devices>"));
}

TEST(LibvirtXml, ADomainCountsItsPresentCpusAndAllOfItsMemory) {
  const Domain domain = read_domain(domain_xml("<currentMemory unit='KiB'>1024</currentMemory>"));
  EXPECT_EQ(domain.size, (Resources{2 * kCpu, 2049}));
  EXPECT_EQ(domain.machine, "kvm/x86_64/pc-q35-7.2");
  EXPECT_EQ(domain.hugepage_kib, std::nullopt);
  EXPECT_EQ(domain.tie, "");
}

TEST(LibvirtXml, ADiskHasEveryImageBehindIt) {
  const Domain domain = with_devices(R"(
    <disk type='file'><driver type='qcow2'/><source file='/vms/a &amp; b'/><target dev='vda'/>
      <backingStore type='block'><source dev='/dev/vg/base'/><backingStore/></backingStore></disk>
    <disk type='network'><source protocol='rbd' name='vms/db'/><target dev='vdb'/><shareable/></disk>
    <disk type='volume'><source pool='nas' volume='db'/><target dev='vdc'/></disk>
    <disk type='file' device='cdrom'><target dev='sda'/><readonly/></disk>)");
  ASSERT_EQ(domain.disks.size(), 4);
  EXPECT_THAT(domain.disks[0].paths, ElementsAre("/vms/a & b", "/dev/vg/base"));
  EXPECT_TRUE(domain.disks[1].paths.empty() && domain.disks[1].shareable);
  EXPECT_EQ(domain.disks[2].pool, "nas");
  EXPECT_TRUE(domain.disks[3].paths.empty() && domain.disks[3].read_only);
}

TEST(LibvirtXml, ANetworkIsNeededRatherThanTheBridgeBehindIt) {
  EXPECT_THAT(with_devices(R"(
    <interface type='bridge'><source network='lan' bridge='virbr3'/></interface>
    <interface type='bridge'><source bridge='br0'/></interface>
    <interface type='direct'><source dev='eno1'/></interface><interface type='user'/>)")
                  .networks,
              ElementsAre("bridge:br0", "interface:eno1", "network:lan"));
}

TEST(LibvirtXml, HostDevicesAndPinningTieADomain) {
  EXPECT_EQ(with_devices("<hostdev type='pci'/>").tie, "has a passed-through pci device");
  EXPECT_EQ(with_devices("<interface type='hostdev'/>").tie, "has a passed-through network card");
  EXPECT_EQ(with_devices("<interface type='hostdev'><teaming type='transient'/></interface>").tie, "");
  EXPECT_EQ(with_devices("<filesystem type='mount'/>").tie, "shares a folder with its host");
  EXPECT_THAT(read_domain(domain_xml("<cputune><vcpupin/></cputune>")).tie, HasSubstr("pinned"));
  const std::string steady = "<cpu><feature policy='require' name='invtsc'/></cpu>";
  EXPECT_THAT(read_domain(domain_xml(steady)).tie, HasSubstr("invtsc"));
  EXPECT_EQ(read_domain(domain_xml(steady + "<clock><timer name='tsc' frequency='1'/></clock>")).tie, "");
}

TEST(LibvirtXml, MemoryMayBeConfinedToCellsAndHugepages) {
  const Domain domain = read_domain(domain_xml(R"(
    <memoryBacking><hugepages><page size='1048576' unit='KiB'/></hugepages></memoryBacking>
    <numatune><memory mode='strict' nodeset='0-2,^1'/><memnode mode='preferred' nodeset='5'/></numatune>)"));
  EXPECT_EQ(domain.hugepage_kib, 1048576);
  EXPECT_THAT(domain.memory_cells, ElementsAre(0, 2));
}

TEST(LibvirtXml, LabelsGoByNamespaceAndNotByPrefix) {
  EXPECT_THAT(read_domain(domain_xml(R"(<metadata>
    <berth:vm xmlns:berth='urn:other'><berth:label>no</berth:label></berth:vm>
    <b:vm xmlns:b='urn:berth'><b:label> one </b:label><b:label/><b:label>two</b:label></b:vm></metadata>)"))
                  .labels,
              ElementsAre("one", "two"));
}

TEST(LibvirtXml, NonsenseIsAnErrorAndNeverZero) {
  const auto fails = [](const std::string& xml, const char* cause) {
    EXPECT_THAT([&] { read_domain(xml); }, ThrowsMessage<CallError>(HasSubstr(cause))) << xml;
  };
  fails("", "malformed");
  fails("<pool/>", "has no <domain>");
  for (const char* memory : {"", "-1", "2G", "99999999999999999999"})
    fails(domain_xml("", memory), "for memory");
  fails(domain_xml("<numatune><memory nodeset='0-99999999999'/></numatune>"), "NUMA cell");
  const std::string whole = domain_xml("<devices><disk><source file='/a'/></disk></devices>");
  for (std::size_t size = 0; size + 1 < whole.size(); ++size) fails(whole.substr(0, size), "its XML");
}

TEST(LibvirtXml, CapabilitiesGiveCellsHugepagesAndMachines) {
  const std::string cell = R"(<memory unit='KiB'>8388608</memory><pages unit='KiB' size='4'>1835008</pages>
                              <pages unit='KiB' size='2048'>512</pages><cpus num='4'/></cell>)";
  const Capabilities host = read_capabilities(
      "<capabilities><host><cpu><arch>x86_64</arch><model>EPYC</model><feature name='avx2'/></cpu>"
      "<topology><cells><cell id='0'>" +
      cell + "<cell id='2'>" + cell +
      "</cells></topology></host>"
      "<guest><arch name='x86_64'><machine>pc</machine><domain type='qemu'/><domain "
      "type='kvm'/></arch></guest>"
      "</capabilities>");
  EXPECT_THAT(host.cells, ElementsAre(Pair(0, Resources{4 * kCpu, 8 * kGib}), Pair(2, testing::_)));
  EXPECT_THAT(host.hugepages, ElementsAre(Pair(2048, 2 * kGib)));
  EXPECT_THAT(host.machines, ElementsAre("kvm/x86_64/pc", "qemu/x86_64/pc"));
  EXPECT_THAT(host.cpu.features, ElementsAre("avx2"));
}

TEST(LibvirtXml, OnlyANetworkPoolHasASource) {
  const std::string rest = R"(><name>vms</name><source><host name='nas'/><dir path='/export'/></source>
                              <target><path>/mnt/vms</path></target></pool>)";
  EXPECT_EQ(read_pool("<pool type='netfs'" + rest).source, "nas:/export");
  EXPECT_EQ(read_pool("<pool type='dir'" + rest).source, "");
  EXPECT_EQ(read_pool("<pool type='dir'" + rest).path, "/mnt/vms");
}

TEST(LibvirtXml, TextStaysTextInWhatBerthWrites) {
  EXPECT_EQ(read_cpu(cpu_xml("x86_64", "a</model>&")).model, "a</model>&");
}

}  // namespace
}  // namespace berth::libvirt
