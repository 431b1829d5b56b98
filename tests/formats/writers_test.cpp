#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <limits>

#include "base/random.h"
#include "formats/files/output_file.h"
#include "formats/trace/event_log.h"
#include "formats/trace/profile_columns.h"
#include "formats/trace/trace_files.h"
#include "formats/trace/trace_reader.h"
#include "formats/trace/trace_writer.h"
#include "support/input_errors.h"
#include "support/same_trace.h"
#include "support/temp_dir.h"

namespace berth {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;

void write_whole(const fs::path& path, std::string_view text) {
  OutputFile file(path);
  file.write(text);
  file.commit();
}

TEST(OutputFiles, LeaveTheOldFileUntilCommitted) {
  const TempDir dir;
  const fs::path path = dir.write("out", "old");
  OutputFile(path).write("abandoned");
  EXPECT_EQ(dir.read("out"), "old");
  EXPECT_THAT(list_folder(dir.path()), ElementsAre(path));
  write_whole(path, "new");
  EXPECT_EQ(dir.read("out"), "new");
}

TEST(OutputFiles, KeepLinksAndPrivatePermissions) {
  const TempDir dir;
  constexpr fs::perms kPrivate = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(dir.write("real", "old"), kPrivate);
  fs::create_symlink("real", dir / "link");
  write_whole(dir / "link", "new");
  EXPECT_EQ(dir.read("real"), "new");
  EXPECT_EQ(fs::status(dir / "real").permissions(), kPrivate);
}

TEST(OutputFiles, KeepAModeThatTheUmaskWouldNarrow) {
  const TempDir dir;
  constexpr auto kShared = static_cast<fs::perms>(0666);
  fs::permissions(dir.write("out", "old"), kShared);
  write_whole(dir / "out", "new");
  EXPECT_EQ(fs::status(dir / "out").permissions(), kShared);
}

TEST(OutputFiles, LeaveNothingWhenTheProcessIsKilled) {
  const TempDir dir;
  const int nameless = open(dir.path().c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, S_IRUSR);
  if (close(nameless) != 0 || !fs::exists("/proc/self/fd")) GTEST_SKIP() << "needs nameless files";
  const fs::path path = dir.write("out", "old");
  const pid_t child = fork();
  if (child == 0) {
    OutputFile file(path);
    file.write("new");
    file.close();
    std::raise(SIGKILL);
  }
  int status = 0;
  waitpid(child, &status, 0);
  EXPECT_EQ(WTERMSIG(status), SIGKILL);
  EXPECT_EQ(dir.read("out"), "old");
  EXPECT_THAT(list_folder(dir.path()), ElementsAre(path));
}

TEST(OutputFiles, WriteStraightIntoAPipe) {
  const TempDir dir;
  ASSERT_EQ(mkfifo((dir / "pipe").c_str(), S_IRWXU), 0);
  const int reader = open((dir / "pipe").c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  write_whole(dir / "pipe", "hello");
  std::string received(5, ' ');
  EXPECT_EQ(read(reader, received.data(), received.size()), 5);
  EXPECT_EQ(received, "hello");
  close(reader);
}

TEST(OutputFiles, NameAPathThatCannotBeWritten) {
  const TempDir dir;
  EXPECT_THAT([&] { write_whole(dir / "absent/out", "x"); }, refuses("absent/out: cannot be written"));
  EXPECT_THAT([&] { write_whole(dir.path(), "x"); }, refuses("Is a directory"));
}

TEST(OutputFiles, LeaveTheOldFileWhenSpaceRunsOut) {
  const TempDir dir;
  const fs::path path = dir.write("out", "old");
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight{.rlim_cur = 4, .rlim_max = usual.rlim_max};
  const auto usual_handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tight);
  EXPECT_THAT([&] { write_whole(path, "too much"); }, refuses("out: cannot be written: File too large"));
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, usual_handler);
  EXPECT_EQ(dir.read("out"), "old");
  EXPECT_THAT(list_folder(dir.path()), ElementsAre(path));
}

TEST(EventLogs, QuoteOnlyTheIdsThatNeedIt) {
  const TempDir dir;
  EventLogWriter log(dir / "events.csv");
  log.write(0, EventType::kPlace, "007", "h\u00e9");
  log.write(1500, EventType::kReject, "a,\"b\"", "");
  log.write(2000, EventType::kMigrateAbort, " v", "h");
  log.write(3000, EventType::kPowerOff, "", "h");
  log.commit();
  EXPECT_EQ(dir.read("events.csv"),
            "time,event,vm,host\n0,place,007,h\u00e9\n1.5,reject,\"a,\"\"b\"\"\",\n2,migrate_abort,\" v\",h\n"
            "3,power_off,,h\n");
}

Trace random_trace(Random& random) {
  const auto up_to = [&random](std::size_t most) {
    return static_cast<std::int64_t>(1 + random.below(most));
  };
  Trace trace{.traits = {{.name = "tenant", .values = {"a, \"b\""}}}, .dated = random.chance(0.5)};
  for (int index = 0; index < 3; ++index) {
    trace.hosts.add({.name = "h;" + std::to_string(index),
                     .rack = random.chance(0.5) ? "r 1" : "",
                     .size = {up_to(99'000), 9 + up_to(999'000)},
                     .reserved_memory = up_to(2) - 1,
                     .cpu_overcommit = 1 + random.uniform(),
                     .boot_ms = up_to(999'000),
                     .watts = {100, 100 + random.uniform()}});
  }
  trace.hosts.add({.name = "every key",
                   .rack = "r 2",
                   .size = {kCpu, kGib},
                   .given_shutdown_ms = up_to(9000),
                   .create_ms = up_to(9000),
                   .migration_overhead_ms = up_to(9000),
                   .uplink_gbps = 40,
                   .availability = random.uniform(),
                   .mtbf_ms = up_to(kDay),
                   .cost_per_hour = random.uniform(),
                   .watts = {1, 2}});
  for (int index = 0; index < 20; ++index) {
    TraceVm vm{.spec = {"v," + std::to_string(index), {up_to(9000), up_to(9000)}, random.chance(0.5)}};
    if (random.chance(0.7)) vm.start = up_to(kDay);
    if (random.chance(0.7)) vm.end = kDay + up_to(kDay);
    if (!vm.start) vm.host = HostId(random.below(3));
    if (random.chance(0.5)) {
      vm.spec.given_profile = std::make_shared<const VmProfile>(
          VmProfile{Service::kBatch, random.uniform(), up_to(kDay), up_to(kDay), up_to(9000),
                    random.uniform(), up_to(vm.spec.size.memory), "shop, old"});
    }
    trace.vms.push_back(vm);
    trace.traits[0].cells.push_back(random.chance(0.5) ? 0 : TraitColumn::kEmptyCell);
  }
  const auto percent = static_cast<float>(100 * random.uniform());
  trace.usage = {.times = {0, kDay},
                 .end = 2 * kDay,
                 .vms = {7, 2},
                 .percents = {std::numeric_limits<float>::quiet_NaN(), 1.125, percent, 0},
                 .memory_gib = {0.25, std::numeric_limits<float>::quiet_NaN(), percent / 100, 0}};
  trace.finish = trace.usage.end;
  trace.failures = {{HostId(0), up_to(kHour), kHour, up_to(kHour)}, {HostId(2), kDay}};
  add_profile_traits(trace);
  return trace;
}

TEST(WrittenTraces, ReadBackUnchanged) {
  const TempDir dir;
  Random random(1, "traces");
  for (int trial = 0; trial < 20; ++trial) {
    const Trace written = random_trace(random);
    write_trace(written, dir / "new/trace");
    std::vector<std::string> warnings;
    expect_same_trace(read_trace(dir / "new/trace", warnings), written);
  }
}

TEST(WrittenTraces, KeepIdsFromBecomingFormulas) {
  const TempDir dir;
  Random random(1, "traces");
  Trace written = random_trace(random);
  written.vms[7].spec.name = "=SUM(A1)";
  written.hosts[HostId(0)].name = "@host";
  write_trace(written, dir.path());
  EXPECT_THAT(dir.read("cpu.csv"), testing::StartsWith("time,'=SUM(A1),"));
  EXPECT_THAT(dir.read("failures.csv"), testing::HasSubstr("\n'@host,"));
  std::vector<std::string> warnings;
  expect_same_trace(read_trace(dir.path(), warnings), written);
}

TEST(WrittenTraces, KeepTagsOfAnyBytes) {
  const TempDir dir;
  Random random(1, "traces");
  Trace written = random_trace(random);
  written.hosts[HostId(0)].tags = {"a\u00a0", "caf\u00e9", "\xff"};
  write_trace(written, dir.path());
  std::vector<std::string> warnings;
  EXPECT_EQ(read_trace(dir.path(), warnings).hosts[HostId(0)].tags, written.hosts[HostId(0)].tags);
}

TEST(WrittenTraces, LeaveNoNewFolderUnlessCommitted) {
  const TempDir dir;
  TraceWriter(dir / "new/trace", {}).add_vm({.spec = {.name = "v"}}, {});
  EXPECT_THAT(list_folder(dir.path()), ElementsAre());
}

TEST(WrittenTraces, KeepALinkToTheirVms) {
  const TempDir dir;
  dir.write("trace/hosts.csv", "old");
  fs::create_symlink(dir.write("elsewhere.csv", "old"), dir / "trace/vms.csv");
  Random random(1, "traces");
  const Trace trace = random_trace(random);
  write_trace(trace, dir / "trace");
  EXPECT_TRUE(fs::is_symlink(dir / "trace/vms.csv"));
  std::vector<std::string> warnings;
  EXPECT_EQ(read_trace(dir / "trace", warnings).vms.size(), trace.vms.size());
}

TEST(WrittenTraces, LeaveNothingOfAnOlderTrace) {
  const TempDir dir;
  dir.write("notes.txt", "");
  EXPECT_NO_THROW(refuse_to_replace_trace(dir.path()));
  for (const char* name : {"memory.csv", "failures.csv.gz", "cpu.csv", "vms.csv.gz", "Hosts.csv"}) {
    dir.write(name, "old");
    dir.write(std::string("alone/") + name, "old");
    EXPECT_THAT([&] { refuse_to_replace_trace(dir / "alone"); }, refuses(name, "--force"));
    fs::remove_all(dir / "alone");
  }

  Random random(1, "traces");
  Trace trace = random_trace(random);
  trace.usage = {};
  trace.failures.clear();
  write_trace(trace, dir.path());
  EXPECT_THAT(list_folder(dir.path()), ElementsAre(dir / "hosts.csv", dir / "notes.txt", dir / "vms.csv"));
}

}  // namespace
}  // namespace berth
