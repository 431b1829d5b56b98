#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <limits>
#include <tuple>

#include "base/random.h"
#include "formats/event_log.h"
#include "formats/output_file.h"
#include "formats/trace_files.h"
#include "formats/trace_reader.h"
#include "formats/trace_writer.h"
#include "support/input_errors.h"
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
  for (int index = 0; index < 20; ++index) {
    TraceVm vm{.spec = {"v," + std::to_string(index), {up_to(9000), up_to(9000)}, random.chance(0.5)}};
    if (random.chance(0.7)) vm.start = up_to(kDay);
    if (random.chance(0.7)) vm.end = kDay + up_to(kDay);
    if (!vm.start) vm.host = HostId(random.below(3));
    trace.vms.push_back(vm);
    trace.traits[0].cells.push_back(random.chance(0.5) ? 0 : TraitColumn::kEmptyCell);
  }
  const auto percent = static_cast<float>(100 * random.uniform());
  trace.usage = {.times = {0, kHour},
                 .vms = {7, 2},
                 .percents = {std::numeric_limits<float>::quiet_NaN(), 1.125, percent, 0}};
  return trace;
}

auto fields(const HostSpec& host) {
  return std::tie(host.name, host.rack, host.size, host.reserved_memory, host.cpu_overcommit, host.boot_ms,
                  host.watts);
}

auto fields(const TraceVm& vm) {
  return std::tie(vm.spec.name, vm.spec.size, vm.spec.migratable, vm.start, vm.end, vm.host);
}

MATCHER(has_same_fields, "") { return fields(std::get<0>(arg)) == fields(std::get<1>(arg)); }

TEST(WrittenTraces, ReadBackUnchanged) {
  const TempDir dir;
  Random random(1, "traces");
  for (int trial = 0; trial < 20; ++trial) {
    const Trace written = random_trace(random);
    write_trace(written, dir / "new/trace");
    std::vector<std::string> warnings;
    const Trace read = read_trace(dir / "new/trace", warnings);
    EXPECT_THAT(read.hosts, testing::Pointwise(has_same_fields(), written.hosts));
    EXPECT_THAT(read.vms, testing::Pointwise(has_same_fields(), written.vms));
    EXPECT_EQ(read.traits.at(0).values, written.traits[0].values);
    EXPECT_EQ(read.traits.at(0).cells, written.traits[0].cells);
    EXPECT_EQ(read.usage.times, written.usage.times);
    EXPECT_EQ(read.usage.vms, written.usage.vms);
    EXPECT_THAT(read.usage.percents,
                testing::Pointwise(testing::NanSensitiveFloatEq(), written.usage.percents));
    EXPECT_EQ(read.dated, written.dated);
  }
}

TEST(WrittenTraces, LeaveNothingOfAnOlderTrace) {
  const TempDir dir;
  dir.write("notes.txt", "");
  EXPECT_NO_THROW(refuse_to_replace_trace(dir.path()));
  for (const char* name : {"cpu.csv", "vms.csv.gz", "Hosts.csv"}) dir.write(name, "old");
  EXPECT_THAT([&] { refuse_to_replace_trace(dir.path()); }, refuses("--force"));

  Random random(1, "traces");
  Trace trace = random_trace(random);
  trace.usage = {};
  write_trace(trace, dir.path());
  EXPECT_THAT(list_folder(dir.path()), ElementsAre(dir / "hosts.csv", dir / "notes.txt", dir / "vms.csv"));
}

}  // namespace
}  // namespace berth
