#include "cli/arguments.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <ranges>

#include "base/phrases.h"
#include "formats/text.h"

namespace berth {

const std::vector<std::string>& Arguments::texts(const std::string& name) const {
  const auto found = values_.find(name);
  ensure(found != values_.end(), "a command declares each argument that it reads");
  return found->second;
}

std::optional<std::string> Arguments::text(const std::string& name) const {
  if (!has(name)) return std::nullopt;
  return texts(name).back();
}

const std::string& Arguments::required(const std::string& name) const {
  ensure(has(name), "an argument that is read as required is declared so");
  return texts(name).back();
}

std::vector<std::string> Arguments::listed(const std::string& name) const {
  std::vector<std::string> items;
  for (const std::string& given : texts(name)) {
    for (const auto item : std::views::split(given, ',')) {
      items.emplace_back(trimmed({item.begin(), item.end()}));
    }
  }
  return items;
}

std::size_t position_among(const std::string& given, const Names& choices) {
  const auto found = std::ranges::find(choices, given);
  if (found == choices.end())
    throw InputError(fmt::format("'{}' is not {}", given, list_text(choices, "or")));
  return static_cast<std::size_t>(found - choices.begin());
}

std::optional<std::int64_t> Arguments::whole_number(const std::string& name, std::int64_t least,
                                                    std::int64_t most) const {
  return parsed(name, [least, most](const std::string& given) {
    std::int64_t number = 0;
    const char* const end = given.data() + given.size();
    const auto [stop, failure] = std::from_chars(given.data(), end, number);
    if (failure == std::errc() && stop == end && least <= number && number <= most) return number;

    const bool top_matters =
        most < std::numeric_limits<std::int64_t>::max() || failure == std::errc::result_out_of_range;
    const std::string range =
        top_matters ? fmt::format("from {} to {}", least, most) : fmt::format("of at least {}", least);
    throw InputError(fmt::format("'{}' is not a whole number {}", given, range));
  });
}

std::optional<std::string> Arguments::choice(const std::string& name, const Names& choices) const {
  return parsed(name,
                [&choices](const std::string& given) { return choices[position_among(given, choices)]; });
}

Names Arguments::chosen(const std::string& name, const Names& choices) const {
  const auto meant_by = [&choices](const std::string& item) {
    return item == "all" ? choices : Names{choices[position_among(item, choices)]};
  };
  Names names;
  for (const Names& meant : items_parsed(name, meant_by)) {
    for (const std::string& each : meant) {
      if (std::ranges::count(names, each) == 0) names.push_back(each);
    }
  }
  return names;
}

Names Arguments::some_chosen(const std::string& name, const Names& choices) const {
  Names names = chosen(name, choices);
  if (names.empty() && has(name)) throw InputError(name, "is empty");
  return names;
}

}  // namespace berth
