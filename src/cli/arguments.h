// What the user gave for a command's options and positionals, looked up by name ("--seed", "DIR").
// Asking for a name that the command does not declare is a bug, and throws std::logic_error.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/error.h"

namespace berth {

using Names = std::vector<std::string>;

// Of a registry whose entries have a name.
template <typename Registry>
Names names_of(const Registry& registry) {
  Names names;
  for (const auto& entry : registry) names.emplace_back(entry.name);
  return names;
}

// Where `given` is among `choices`. Throws an InputError that lists them if it is not.
std::size_t position_among(const std::string& given, const Names& choices);

class Arguments {
 public:
  using Values = std::map<std::string, std::vector<std::string>>;
  template <typename Parser>
  using Parsed = std::invoke_result_t<const Parser&, const std::string&>;

  explicit Arguments(Values values) : values_(std::move(values)) {}

  // Whether a flag, or any value, was given.
  bool has(const std::string& name) const { return !texts(name).empty(); }

  std::optional<std::string> text(const std::string& name) const;
  // The value of something that is declared as required.
  const std::string& required(const std::string& name) const;
  // Every value of something repeatable, in the order given.
  const std::vector<std::string>& texts(const std::string& name) const;

  // The same, where each value may also be a comma-separated list.
  std::vector<std::string> listed(const std::string& name) const;

  std::optional<std::int64_t> whole_number(
      const std::string& name, std::int64_t least = 0,
      std::int64_t most = std::numeric_limits<std::int64_t>::max()) const;

  // The value, which must be one of `choices`.
  std::optional<std::string> choice(const std::string& name, const Names& choices) const;
  // The same, for the names of an enum's values in their order.
  template <typename Enum, typename Words>
  std::optional<Enum> choice_as(const std::string& name, const Words& words) const {
    const Names choices(words.begin(), words.end());
    return parsed(name, [&choices](const std::string& given) {
      return static_cast<Enum>(position_among(given, choices));
    });
  }

  // Those of `choices` that are listed, each once and in the order given. "all" stands for every one.
  Names chosen(const std::string& name, const Names& choices) const;
  // The same, but refuses an empty list, such as an unset shell variable leaves.
  Names some_chosen(const std::string& name, const Names& choices) const;

  // The value as `parse` reads it. An InputError from `parse` gains the name as its place.
  template <typename Parser>
  std::optional<Parsed<Parser>> parsed(const std::string& name, const Parser& parse) const {
    auto values = all_parsed(name, parse);
    if (values.empty()) return std::nullopt;
    return std::move(values.back());
  }

  template <typename Parser>
  std::vector<Parsed<Parser>> all_parsed(const std::string& name, const Parser& parse) const {
    return each_parsed(name, texts(name), parse);
  }

  // The same, for the items of `listed`.
  template <typename Parser>
  std::vector<Parsed<Parser>> items_parsed(const std::string& name, const Parser& parse) const {
    return each_parsed(name, listed(name), parse);
  }

 private:
  template <typename Parser>
  static std::vector<Parsed<Parser>> each_parsed(const std::string& name, const Names& all,
                                                 const Parser& parse) {
    std::vector<Parsed<Parser>> values;
    try {
      for (const std::string& given : all) values.push_back(parse(given));
    } catch (const InputError& error) {
      throw InputError(name, error.what());
    }
    return values;
  }

  Values values_;
};

}  // namespace berth
