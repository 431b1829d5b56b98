#include "formats/trace/trait_builder.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "formats/numbers.h"

namespace berth {
namespace {

// A value such as 1,234 stays text unless the column's other values show how to read it.
std::vector<float> trait_numbers(const std::vector<std::string>& values) {
  const bool has_decimal_commas = std::ranges::any_of(values, [](const std::string& value) {
    const std::optional<WrittenNumber> number = written_number(value);
    return number && number->decimal_mark == ',' && !number->ambiguous;
  });
  std::vector<float> numbers;
  for (const std::string& value : values) {
    const std::optional<WrittenNumber> number = written_number(value);
    const bool usable = number && std::abs(number->value) <= std::numeric_limits<float>::max() &&
                        (!number->ambiguous || (number->decimal_mark == ',') == has_decimal_commas);
    numbers.push_back(usable ? static_cast<float>(number->value) : std::numeric_limits<float>::quiet_NaN());
  }
  return numbers;
}

}  // namespace

void TraitBuilder::add(std::string_view text) {
  if (text.empty()) {
    trait_.cells.push_back(TraitColumn::kEmptyCell);
    return;
  }
  const auto [number, is_new] = values_.add(text);
  if (is_new) trait_.values.emplace_back(text);
  trait_.cells.push_back(number);
}

TraitColumn TraitBuilder::finish() && {
  trait_.numbers = trait_numbers(trait_.values);
  return std::move(trait_);
}

}  // namespace berth
