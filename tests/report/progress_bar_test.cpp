#include "report/progress_bar.h"

#include <gtest/gtest.h>

#include <semaphore>
#include <sstream>

#include "base/parallel.h"
#include "report/ticker.h"

namespace berth {
namespace {

ProgressBar::Clock clock_stepping(std::chrono::seconds step) {
  return [step, now = ProgressBar::Instant()]() mutable { return now += step; };
}

TEST(ProgressBar, DrawsOnATerminalAndErasesItself) {
  std::ostringstream stream;
  ProgressBar(stream, true, "Replay", clock_stepping(std::chrono::seconds(1))).update(0.5);
  const std::string bar = "Replay [###############...............]  50%";
  EXPECT_EQ(stream.str(), '\r' + bar + '\r' + std::string(bar.size(), ' ') + '\r');
}

TEST(ProgressBar, ShowsNothingForQuickWork) {
  std::ostringstream stream;
  ProgressBar(stream, true, "Replay", clock_stepping(std::chrono::seconds(0))).update(1);
  EXPECT_EQ(stream.str(), "");
}

TEST(ProgressBar, GivesALogAnOccasionalLineThatNeverGoesBackOrPastTheEnd) {
  std::ostringstream stream;
  {
    ProgressBar bar(stream, false, "Replay", clock_stepping(std::chrono::seconds(20)));
    for (const double fraction : {0.5, 0.25, 0.75, 7.0}) bar.update(fraction);
  }
  EXPECT_EQ(stream.str(), "Replay: 50%\nReplay: 100%\n");
}

TEST(ProgressBar, ThreadsDoNotGarbleEachOthersLines) {
  std::ostringstream stream;
  ProgressBar bar(stream, false, "Replay", clock_stepping(std::chrono::seconds(60)));
  parallel_for(1000, 4, [&bar](std::size_t) { bar.update(0.5); });
  std::string expected;
  for (int line = 0; line < 1000; ++line) expected += "Replay: 50%\n";
  EXPECT_EQ(stream.str(), expected);
}

struct WatchedBuffer : std::stringbuf {
  int sync() override {
    flushed.release();
    return 0;
  }
  std::counting_semaphore<> flushed{0};
};

TEST(Ticker, NamesSlowWorkAndErasesItself) {
  WatchedBuffer buffer;
  std::ostream stream(&buffer);
  {
    const Ticker ticker(stream, "Replay", std::chrono::milliseconds(1));
    buffer.flushed.acquire();
  }
  EXPECT_TRUE(buffer.str().starts_with("\rReplay... "));
  EXPECT_TRUE(buffer.str().ends_with("  \r"));
}

TEST(Ticker, ShowsNothingForQuickWorkAndDoesNotHoldItUp) {
  std::ostringstream stream;
  {
    const Ticker ticker(stream, "Replay", std::chrono::hours(1));
  }
  EXPECT_EQ(stream.str(), "");
}

}  // namespace
}  // namespace berth
