#include "cli/outputs.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "config/location.h"
#include "formats/text.h"

namespace berth {
namespace {

namespace fs = std::filesystem;

// Neither need exist yet.
bool same_file(const fs::path& left, const fs::path& right) {
  std::error_code failure;
  if (fs::equivalent(left, right, failure)) return true;
  const auto resolved = [&failure](const fs::path& path) {
    return fs::weakly_canonical(fs::absolute(path, failure), failure);
  };
  return !resolved(left).empty() && resolved(left) == resolved(right);
}

// As when the name after the flag was meant as the input.
bool holds_other_data(const fs::path& path, const std::string& flag) {
  const std::string ending = lower_case(path.extension().string());
  const bool is_other_kind = ending == ".db" || ending == ".json" || ending == ".toml" ||
                             (flag == "--report" && (ending == ".csv" || ending == ".tsv"));
  std::error_code unseen;
  return is_other_kind && fs::is_regular_file(path, unseen);
}

}  // namespace

Outputs::Outputs(const Arguments& args, const Console& console, std::vector<fs::path> inputs)
    : args_(args), console_(console), taken_(std::move(inputs)) {
  std::ranges::replace(taken_, fs::path("-"), fs::path("/dev/stdin"));
  if (const auto config = find_config(std::nullopt)) taken_.push_back(*config);
}

std::optional<fs::path> Outputs::claim(const std::string& flag) {
  const std::optional<std::string> path = args_.text(flag);
  if (!path) return std::nullopt;
  if (path == "-") {
    const std::string rival = args_.has("--json") ? "--json" : standard_output_flag_;
    if (!rival.empty())
      throw InputError(flag, "cannot share standard output with " + rival + "; name a file");
    standard_output_flag_ = flag;
    return "/dev/stdout";
  }
  if (std::ranges::any_of(taken_, [&path](const fs::path& other) { return same_file(*path, other); }))
    throw InputError(flag, fmt::format("'{}' would replace a file that this command also uses", *path));
  if (holds_other_data(*path, flag))
    throw InputError(flag, fmt::format("'{}' would replace a file of another kind; name a new one", *path));
  return taken_.emplace_back(*path);
}

void Outputs::open(const std::string& flag) {
  if (const auto path = claim(flag)) files_.try_emplace(flag, *path);
}

void Outputs::write(const std::map<std::string, std::function<std::string()>>& contents_by_flag) {
  for (auto& [flag, file] : files_) {
    file.write(contents_by_flag.at(flag)());
    file.close();
  }
  for (auto& [flag, file] : files_) file.commit();
}

std::ostream& Outputs::results() const { return standard_output_flag_.empty() ? console_.out : console_.err; }

}  // namespace berth
