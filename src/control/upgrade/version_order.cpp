#include "control/upgrade/version_order.h"

#include <algorithm>
#include <compare>
#include <utility>

namespace berth {
namespace {

constexpr std::string_view kDigits = "0123456789";

std::string_view take(std::string_view& text, std::size_t letters) {
  const std::string_view front = text.substr(0, letters);
  text.remove_prefix(front.size());
  return front;
}

// As its length and its digits, which compare as a number of any size does.
std::pair<std::size_t, std::string_view> take_number(std::string_view& text) {
  std::string_view digits = take(text, text.find_first_not_of(kDigits));
  take(digits, digits.find_first_not_of('0'));
  return {digits.size(), digits};
}

std::string_view take_separator(std::string_view& text) { return take(text, text.find_first_of(kDigits)); }

}  // namespace

bool is_plainly_later(std::string_view version, std::string_view other) {
  if (std::ranges::count(version, '.') == 0 || std::ranges::count(other, '.') == 0) return false;
  if (take_separator(version) != take_separator(other)) return false;
  while (!version.empty()) {
    const auto order = take_number(version) <=> take_number(other);
    const std::string_view next = take_separator(version);
    const std::string_view others_next = take_separator(other);
    // Where one has no more parts, they count as zeros.
    const bool alike =
        next == others_next || (next.size() + others_next.size() == 1 && (next == "." || others_next == "."));
    if (!alike || std::is_neq(order)) return alike && std::is_gt(order);
  }
  return false;
}

}  // namespace berth
