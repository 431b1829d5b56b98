#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>

#include "base/random.h"
#include "formats/trace_rig.h"
#include "support/input_errors.h"
#include "support/same_trace.h"

namespace berth {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsNan;

class UsageForms : public TraceFolders {
 protected:
  struct Sample {
    std::size_t time_s, vm;
  };

  void list_vms(std::size_t count) {
    std::string vms = "id,start,end,cpus,memory_gib\n";
    for (std::size_t vm = 0; vm < count; ++vm) vms += fmt::format("v{},,,1,1\n", vm);
    dir.write("vms.csv", vms);
  }

  // Every VM keeps its own clock, and is up to 3 seconds late.
  static std::vector<Sample> jittered(std::size_t vms, std::size_t rounds, std::size_t step_s) {
    Random random(1, "stamps");
    std::vector<Sample> samples;
    for (std::size_t vm = 0; vm < vms; ++vm) {
      const std::size_t phase_s = random.below(step_s);
      for (std::size_t round = 0; round < rounds; ++round)
        samples.push_back({phase_s + round * step_s + random.below(4), vm});
    }
    return samples;
  }

  // Each value is its own time, so that a cell shows when it was sampled.
  UsageTable read_samples(const std::vector<Sample>& samples) {
    std::string text = "time,vm,cpu\n";
    for (const auto& [time_s, vm] : samples) text += fmt::format("{0},v{1},{0}\n", time_s, vm);
    return read_with("cpu.csv", text).usage;
  }
};

TEST_F(UsageForms, LongAndWideGiveTheSameTrace) {
  dir.write("memory.csv", "time,v1,v2\n0,,0.5\n10,3,\n25,512MiB,\n900,,\n");
  const Trace wide = read_with("cpu.csv", "time,v1,v2\n0,,10\n10,5.5,20\n25,7,\n900,,40\n");
  EXPECT_THAT(wide.usage.memory_gib, ElementsAre(IsNan(), 0.5, 3, 0.5, 0.5, 0.5, 0.5, 0.5));
  std::filesystem::remove(dir / "memory.csv");
  expect_same_trace(read_with("cpu.csv",
                              "VM,CPU (%),Time,Memory used (GiB)\n"
                              "v2,40,900,\nv1,7,25,0.5\nV2,10%,0,0.5\nv2,20,10,NULL\nv1,5.5,10,3\n"),
                    wide);
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(UsageForms, MemoryThatIsNeverGivenStaysEmpty) {
  EXPECT_THAT(read_with("cpu.csv", "time,vm,cpu,memory_used_gib\n0,v1,1,\n9,v1,2,\n").usage.memory_gib,
              IsEmpty());
  EXPECT_THAT(read_with("memory.csv", "time,v1\n10,1\n").usage.memory_gib, IsEmpty());
  EXPECT_THAT(warnings.back(), HasSubstr("memory.csv: is ignored"));
}

TEST_F(UsageForms, VmsCalledVmAndCpuKeepATableWide) {
  dir.write("vms.csv", "id,start,end,cpus,memory_gib\nvm,,,1,1\ncpu,,,1,1\n");
  EXPECT_THAT(read_with("cpu.csv", "time,vm,cpu\n0,1,2\n60,3,4\n").usage.percents, ElementsAre(1, 2, 3, 4));
}

TEST_F(UsageForms, ALateSampleWaitsForTheNextRowButNoLongerThanFiveMinutes) {
  const UsageTable usage =
      read_with("cpu.csv", "time,vm,cpu\n0,v1,1\n2,v2,2\n60,v1,3\n61,v2,4\n9000,v1,5\n").usage;
  EXPECT_THAT(usage.times, ElementsAre(0, 60'000, 360'000, 9'000'000));
  EXPECT_THAT(usage.percents, ElementsAre(1, IsNan(), 3, 2, 3, 4, 5, 4));
}

TEST_F(UsageForms, JitteredStampsMakeAboutOneRowPerRoundFromPastSamplesOnly) {
  constexpr std::size_t kVms = 200;
  constexpr std::size_t kRounds = 40;
  list_vms(kVms);
  for (const std::size_t step_s : {60, 300}) {
    const UsageTable usage = read_samples(jittered(kVms, kRounds, step_s));
    EXPECT_GE(usage.times.size(), kRounds);
    EXPECT_LE(usage.times.size(), kRounds + 5);
    for (std::size_t cell = 2 * kVms; cell < (kRounds - 1) * kVms; ++cell) {
      const double age_s = to_seconds(usage.times[cell / kVms]) - usage.percents[cell];
      ASSERT_GE(age_s, 0);
      ASSERT_LE(age_s, step_s + 3);
    }
  }
}

TEST_F(UsageForms, LaterSamplesChangeNoEarlierRow) {
  constexpr std::size_t kVms = 20;
  list_vms(kVms);
  const std::vector<Sample> samples = jittered(kVms, 30, 120);
  const UsageTable whole = read_samples(samples);
  for (std::size_t cut_s = 500; cut_s < 3000; cut_s += 97) {
    std::vector<Sample> changed = samples;
    std::erase_if(changed, [cut_s](const Sample& sample) { return sample.time_s > cut_s; });
    for (std::size_t burst = 1; burst < 200; ++burst) changed.push_back({cut_s + burst, 0});
    const UsageTable other = read_samples(changed);
    const auto rows = std::ranges::upper_bound(whole.times, cut_s * kSecond) - whole.times.begin();
    ASSERT_GT(other.times.at(rows), cut_s * kSecond);
    ASSERT_TRUE(std::equal(whole.times.begin(), whole.times.begin() + rows, other.times.begin()));
    ASSERT_TRUE(same_cells({whole.percents.begin(), whole.percents.begin() + rows * kVms},
                           {other.percents.begin(), other.percents.begin() + rows * kVms}));
  }
}

TEST_F(UsageForms, AFewLinesCannotAskForAHugeTable) {
  constexpr std::size_t kVms = 23'000;
  list_vms(kVms);
  std::vector<Sample> samples;
  for (std::size_t vm = 0; vm < kVms; ++vm) samples.insert(samples.end(), {{2 * vm, vm}, {2 * vm + 1, vm}});
  for (std::size_t time_s = 2; time_s < kVms * 2; ++time_s) samples.push_back({time_s, 0});
  EXPECT_THAT([&] { read_samples(samples); }, refuses("cpu.csv:", "23000 VMs exceed the limit"));
}

TEST_F(UsageForms, LongTablesNameWhatIsWrong) {
  const auto reading_rows = [this](const std::string& rows) {
    return reading("cpu.csv", "time,vm,cpu,memory_used_gib\n" + rows);
  };
  EXPECT_THAT(reading_rows("0,v1,1\n5,v1,1\n0,v1,2\n"), refuses("cpu.csv:4:", "\"v1\"", "line 2"));
  EXPECT_THAT(reading_rows("0,v1,-1\n"), refuses("cpu.csv:2: cpu:", "negative"));
  EXPECT_THAT(reading_rows("0,v1,1,lots\n"), refuses("cpu.csv:2: memory_used_gib:"));
  EXPECT_THAT(reading_rows("0,,1\n"), refuses("cpu.csv:2: vm: is empty"));
  EXPECT_THAT(reading_rows("0,v1,1\n0,v2,1\n"), refuses("two times"));
  EXPECT_THAT(reading_rows(""), refuses("two times"));
  EXPECT_THAT(reading_rows("0,x,1\n"), refuses("no row names a VM", "\"x\" on line 2"));
}

TEST_F(UsageForms, LongTablesWarnOfWhatTheyIgnoreOrDoubt) {
  read_with("cpu.csv", "time,vm,cpu,memory_used_gb\n0,v1,1\n0,x,1\n9,x,1\n9,v1,1\n");
  read_with("cpu.csv", "time,vm,cpu,memory_used_gib\n0,v1,1,2048\n9,v2,1,512\n");
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("did you mean memory_used_gib?"), HasSubstr("ignored 2 rows"),
                                    HasSubstr("no usage for 1 VM"), HasSubstr("2048 is far above"),
                                    HasSubstr("before their first sample")));
}

TEST_F(UsageForms, MemoryOnOtherRowsTakesItsLatestEarlierValue) {
  dir.write("cpu.csv", "time,v1,v2\n0,1,1\n300,1,1\n600,1,1\n");
  const Trace trace = read_with("memory.csv", "time,v1\n301,3\n1,1\n200,2\n5000,4\n");
  EXPECT_THAT(trace.usage.memory_gib, ElementsAre(IsNan(), IsNan(), 2, IsNan(), 3, IsNan()));
  EXPECT_EQ(trace.finish, 900'000);
}

TEST_F(UsageForms, MemoryNeedsCpuRowsAndOneSource) {
  EXPECT_THAT(reading("memory.csv", "time,v1,v2\n0,1,1\n"), refuses("memory.csv: needs cpu.csv"));
  EXPECT_THAT(reading("cpu.csv", "time,vm,cpu,memory_used_gib\n0,v1,1,1\n9,v1,1,1\n"), refuses("one place"));
  read_with("cpu.csv", "time,v1\n0,1\n9,1\n");
  EXPECT_THAT(warnings.back(), HasSubstr("ignored 1 VM that cpu.csv lacks, starting with \"v2\""));
}

TEST_F(UsageForms, ShortDecimalsReadAsAFullParserReadsThem) {
  Random random(1, "decimals");
  std::string text = "time,v1\n";
  std::vector<float> expected;
  for (int row = 0; row < 2000; ++row) {
    const std::string cell = fmt::format("{:.{}f}", 100 * random.uniform(), random.below(16));
    text += fmt::format("{},{}\n", row, cell);
    expected.push_back(static_cast<float>(std::strtod(cell.c_str(), nullptr)));
  }
  EXPECT_EQ(read_with("cpu.csv", text).usage.percents, expected);
}

}  // namespace
}  // namespace berth
