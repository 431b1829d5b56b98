#include "io/subprocess.h"

#include <gmock/gmock.h>

#include "base/remote_error.h"

namespace berth {
namespace {

auto fails_with(const std::string& part) {
  return testing::ThrowsMessage<RemoteError>(testing::HasSubstr(part));
}

TEST(Subprocess, GivesTheStatusAndBothOutputs) {
  const ProgramResult result =
      run_process({"sh", "-c", R"(printf %s "$1"; printf %s "$HOME" >&2; exit 3)", "-", "a b; $c"},
                  {{"HOME", "x"}}, kMinute);
  EXPECT_EQ(result.status, 3);
  EXPECT_EQ(result.out, "a b; $c");
  EXPECT_EQ(result.err, "x");
}

TEST(Subprocess, ReadsMoreThanAPipeHolds) {
  EXPECT_EQ(run_process({"head", "-c", "1000000", "/dev/zero"}, {}, kMinute).out.size(), 1'000'000);
}

TEST(Subprocess, IsKilledAtItsLimits) {
  EXPECT_THAT([] { run_process({"sleep", "600"}, {}, 50); }, fails_with("timed out after 50ms"));
  EXPECT_THAT([] { run_process({"cat", "/dev/zero"}, {}, kMinute); }, fails_with("over 16 MiB"));
}

TEST(Subprocess, NamesAProgramThatIsMissing) {
  EXPECT_THAT([] { run_process({"berth-missing"}, {}, kMinute); },
              fails_with("berth-missing: cannot be started"));
}

}  // namespace
}  // namespace berth
