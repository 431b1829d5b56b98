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

class Arguments {
 public:
  using Values = std::map<std::string, std::vector<std::string>>;
  template <typename Parser>
  using Parsed = std::invoke_result_t<Parser, const std::string&>;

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
  std::optional<std::string> choice(const std::string& name, const std::vector<std::string>& choices) const;

  // The value as `parse` reads it. An InputError from `parse` gains the name as its place.
  template <typename Parser>
  std::optional<Parsed<Parser>> parsed(const std::string& name, Parser parse) const {
    auto values = all_parsed(name, parse);
    if (values.empty()) return std::nullopt;
    return std::move(values.back());
  }

  template <typename Parser>
  std::vector<Parsed<Parser>> all_parsed(const std::string& name, Parser parse) const {
    std::vector<Parsed<Parser>> values;
    try {
      for (const std::string& given : texts(name)) values.push_back(parse(given));
    } catch (const InputError& error) {
      throw InputError(name, error.what());
    }
    return values;
  }

 private:
  Values values_;
};

// A share of at most 100%, for `Arguments::parsed`.
double parse_fraction(const std::string& text);

}  // namespace berth
