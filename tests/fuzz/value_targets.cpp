// Single values, as in a flag or a cell. Each line of the input goes to every parser of the target.
#include <algorithm>
#include <cmath>

#include "cli/weights_option.h"
#include "config/time_windows.h"
#include "formats/dates.h"
#include "formats/limits.h"
#include "formats/numbers.h"
#include "formats/tag_list.h"
#include "formats/values.h"
#include "fuzz/target.h"
#include "io/basic_auth.h"
#include "io/page_server.h"
#include "platforms/kubernetes/autoscalers.h"
#include "platforms/proxmox/fields.h"

namespace berth::fuzz {
namespace {

// Whether each line was taken by some check.
template <auto... Checks>
bool each_line(std::string_view input) {
  bool all_taken = true;
  while (!input.empty()) {
    const std::string_view line = take_line(input);
    // Alone on the heap, so that ASan sees a read past its end.
    const std::vector<char> copy(line.begin(), line.end());
    all_taken &= std::max({Checks({copy.data(), copy.size()})...});
  }
  return all_taken;
}

bool check_number(std::string_view text) {
  const std::optional<WrittenNumber> written = written_number(text);
  ensure(!written || std::isfinite(written->value), "a number is finite");
  if (const auto plain = plain_number(text))
    ensure(written && written->value == *plain, "a plain number means the same to both parsers");
  return accepted([&] { return parse_number(text); }).has_value();
}

bool check_duration(std::string_view text) {
  const auto duration = accepted([&] { return parse_duration(text); });
  if (!duration) return false;
  ensure(*duration >= 0, "a duration is not negative");
  ensure(parse_duration(seconds_text(*duration)) == *duration, "a duration reads back");
  return true;
}

bool check_share(std::string_view text) {
  const auto share = accepted([&] { return parse_share(text); });
  ensure(!share || (*share >= 0 && std::isfinite(*share)), "a share is finite and not negative");
  return share.has_value();
}

bool check_size(std::string_view text) {
  const auto size = accepted([&] { return parse_size(text); });
  const auto page = accepted([&] { return parse_page_size(text); });
  ensure(size.value_or(0) >= 0 && page.value_or(1) > 0, "a size is not negative");
  return size || page;
}

bool check_time(std::string_view text) {
  const auto time = accepted([&] { return parse_time(text); });
  // Only dates may lie further off.
  if (time && std::abs(to_seconds(*time)) <= limits::kSeconds)
    ensure(parse_time(seconds_text(*time)) == *time, "a time reads back from seconds");
  return time.has_value();
}

template <DateOrder Order>
bool check_date(std::string_view text) {
  DateOrder order = Order;
  const auto time = accepted([&] { return parse_date(text, order); });
  if (time) ensure(parse_time(iso_time_text(*time)) == *time, "a date reads back");
  return time.has_value();
}

bool check_window(std::string_view text) {
  const auto window = accepted([&] { return TimeWindow(text); });
  if (!window) return false;
  static const TimeZone zone("Europe/Berlin");
  const Millis clock_change = parse_time("2026-03-29T01:00:00Z");
  for (const Stretch& stretch : window->stretches({clock_change - 4 * kDay, clock_change + 4 * kDay}, zone)) {
    ensure(stretch.begin <= stretch.end, "a stretch runs forwards");
    ensure(stretch.length() == 0 || window->covers(stretch.begin, zone), "a window covers its stretches");
  }
  return true;
}

bool check_tags(std::string_view text) {
  const auto tags = accepted([&] { return parse_tag_list(text); });
  if (tags) ensure(parse_tag_list(tag_list_text(*tags)) == *tags, "tags read back");
  return tags.has_value();
}

bool check_weights(std::string_view text) {
  const auto read = [](std::string_view flag) {
    return read_weights(Arguments({{"--weights", {std::string(flag)}}}), usual_weights());
  };
  const auto weights = accepted([&] { return read(text); });
  if (weights) ensure(read(weights_text(*weights)) == *weights, "weights read back");
  return weights.has_value();
}

bool check_address(std::string_view text) {
  const auto address = accepted([&] { return parse_listen_address(text); });
  if (address)
    ensure(parse_listen_address(address->text()).text() == address->text(), "an address reads back");
  return address.has_value();
}

bool check_base64(std::string_view text) {
  ensure(base64_decoded(base64_encoded(text)) == text, "Base64 reads back");
  return base64_decoded(text).has_value();
}

bool check_quantity(std::string_view text) {
  const auto quantity = accepted([&] { return kubernetes::parse_quantity(text); });
  ensure(std::isfinite(quantity.value_or(0)), "a quantity is finite");
  return quantity.has_value();
}

bool check_workload(std::string_view text) {
  return accepted([&] { return kubernetes::parse_workload(std::string(text), "", "shop"); }).has_value();
}

bool check_properties(std::string_view text) { return proxmox::properties(text, "file").size() > 1; }

}  // namespace

std::vector<Target> value_targets() {
  return {
      {"amounts", each_line<check_number, check_duration, check_share, check_size>},
      {"times", each_line<check_time, check_date<DateOrder::kDayFirst>, check_date<DateOrder::kMonthFirst>>},
      {"windows", each_line<check_window>},
      {"tags", each_line<check_tags>},
      {"flags", each_line<check_weights, check_address>},
      {"platform_values", each_line<check_base64, check_quantity, check_workload, check_properties>}};
}

}  // namespace berth::fuzz
