// A target hands any bytes to some parsers. A value or the documented error passes; whatever else is
// thrown is a finding.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace berth::fuzz {

struct Target {
  std::string_view name;  // And that of its folder of seeds.
  // Whether any parser took the input.
  bool (*run)(std::string_view input) = nullptr;
};

std::vector<Target> value_targets();
std::vector<Target> file_targets();
std::vector<Target> model_targets();
std::vector<Target> reply_targets();
std::vector<Target> targets();

// A configuration can name variables, and has defaults in the home folder.
void hide_environment();
bool run(const Target& target, std::string_view input);

// What `parse` returns, or nothing if it refuses its input.
template <typename Refusal = InputError, typename Parse>
auto accepted(const Parse& parse) -> std::optional<decltype(parse())> {
  try {
    return parse();
  } catch (const Refusal&) {
    return std::nullopt;
  }
}

// Emptied before each input.
const std::filesystem::path& scratch();
std::filesystem::path write_scratch(const std::filesystem::path& name, std::string_view content);
std::string content_of(const std::filesystem::path& path);

// Removes the first line from `text`, and returns it.
std::string_view take_line(std::string_view& text);

}  // namespace berth::fuzz
