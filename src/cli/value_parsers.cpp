#include "cli/value_parsers.h"

#include <fmt/core.h>

#include "base/error.h"
#include "formats/dates.h"
#include "formats/limits.h"
#include "formats/numbers.h"
#include "formats/text.h"
#include "formats/values.h"
#include "io/clock.h"

namespace berth {

double parse_fraction(const std::string& text) {
  const double share = parse_share(text);
  if (share > 1) throw InputError(fmt::format("'{}' is more than 100%", text));
  return share;
}

Millis parse_length(const std::string& text) {
  const Millis length = parse_duration(text);
  if (length <= 0) throw InputError("must be longer than zero");
  return length;
}

Millis parse_since(const std::string& text) {
  const std::string_view given = trimmed(text);
  const bool has_unit =
      given.find_first_of("-/:") == std::string_view::npos && !given.empty() && is_letter(given.back());
  const bool is_duration = has_unit || (!looks_like_date(given) && parse_time(given) <= limits::kSpan);
  return is_duration ? wall_clock() - parse_duration(given) : parse_time(given);
}

std::function<Millis(const std::string&)> duration_between(Millis least, Millis most) {
  return [least, most](const std::string& text) {
    const Millis duration = parse_duration(text);
    if (duration >= least && duration <= most) return duration;
    throw InputError(fmt::format("must be from {} to {}", duration_text(least), duration_text(most)));
  };
}

std::function<double(const std::string&)> number_between(double least, double most) {
  return [least, most](const std::string& text) { return checked_number(parse_number(text), least, most); };
}

MilliCpus parse_cpus(const std::string& text) {
  return from_cpus(checked_number(parse_number(text), to_cpus(1), limits::kCpus));
}

Mebibytes parse_memory(const std::string& text) {
  const Mebibytes memory = parse_size(text);
  if (memory == 0) throw InputError(fmt::format("'{}' is less than 1 MiB", text));
  return memory;
}

}  // namespace berth
