#include "report/progress_bar.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "report/text.h"

namespace berth {
namespace {

constexpr std::chrono::milliseconds kTerminalInterval{100};
constexpr std::chrono::milliseconds kLogInterval{30'000};
// Together they stay within 80 columns, since a line that wraps cannot be redrawn.
constexpr std::size_t kLabelWidth = 40;
constexpr int kBarWidth = 30;

int whole_percent(double fraction) { return static_cast<int>(fraction * 100); }

}  // namespace

ProgressBar::ProgressBar(std::ostream& stream, bool is_terminal, std::string label, Clock clock)
    : stream_(stream),
      is_terminal_(is_terminal),
      label_(std::move(label)),
      clock_(std::move(clock)),
      last_shown_(clock_()) {
  label_ = is_terminal_ ? wrap(label_, kLabelWidth).front() : printable(label_);
}

ProgressBar::~ProgressBar() {
  if (drawn_width_ > 0) stream_ << '\r' << std::string(drawn_width_, ' ') << '\r' << std::flush;
}

void ProgressBar::update(double fraction) {
  const std::scoped_lock lock(mutex_);
  if (fraction > fraction_) fraction_ = std::min(fraction, 1.0);
  const Instant now = clock_();
  if (now - last_shown_ < (is_terminal_ ? kTerminalInterval : kLogInterval)) return;
  last_shown_ = now;
  draw();
}

void ProgressBar::draw() {
  if (is_terminal_) {
    const std::string filled(static_cast<std::size_t>(fraction_ * kBarWidth), '#');
    const std::string line =
        fmt::format("{} [{:.<{}}] {:3}%", label_, filled, kBarWidth, whole_percent(fraction_));
    drawn_width_ = display_width(line);
    stream_ << '\r' + line;
  } else {
    stream_ << fmt::format("{}: {}%\n", label_, whole_percent(fraction_));
  }
  stream_.flush();
}

}  // namespace berth
