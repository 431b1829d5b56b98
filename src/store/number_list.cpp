#include "store/number_list.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "store/storage_error.h"

namespace berth {

std::string numbers_text(std::span<const double> numbers) { return fmt::to_string(fmt::join(numbers, " ")); }

std::vector<double> stored_numbers(std::string_view text, std::size_t group) {
  std::vector<double> numbers;
  bool sound = true;
  while (sound && !text.empty()) {
    const std::string_view word = text.substr(0, text.find(' '));
    const auto [end, error] = std::from_chars(word.begin(), word.end(), numbers.emplace_back());
    sound = error == std::errc() && end == word.end();
    text.remove_prefix(std::min(word.size() + 1, text.size()));
  }
  if (!sound || numbers.size() % group != 0) throw StorageError("the records hold a damaged list of numbers");
  return numbers;
}

}  // namespace berth
