#include "fuzz/target.h"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "support/temp_dir.h"

namespace berth::fuzz {

namespace fs = std::filesystem;

const fs::path& scratch() {
  static const TempDir dir;
  return dir.path();
}

fs::path write_scratch(const fs::path& name, std::string_view content) {
  fs::create_directories((scratch() / name).parent_path());
  std::ofstream(scratch() / name, std::ios::binary) << content;
  return scratch() / name;
}

std::string content_of(const fs::path& path) {
  std::ostringstream content;
  content << std::ifstream(path, std::ios::binary).rdbuf();
  return content.str();
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

std::vector<Target> targets() {
  std::vector<Target> all;
  for (const auto& group : {value_targets(), file_targets(), model_targets(), reply_targets()})
    all.insert(all.end(), group.begin(), group.end());
  return all;
}

void hide_environment() {
  const std::string home = scratch();
  clearenv();                       // NOLINT(concurrency-mt-unsafe): there is one thread.
  setenv("HOME", home.c_str(), 1);  // NOLINT(concurrency-mt-unsafe)
}

bool run(const Target& target, std::string_view input) {
  for (const auto& left : fs::directory_iterator(scratch())) fs::remove_all(left);
  return target.run(input);
}

}  // namespace berth::fuzz
