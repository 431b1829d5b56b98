// The files that flags such as --report name. "-" stands for standard output.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cli/command.h"
#include "formats/files/output_file.h"

namespace berth {

class Outputs {
 public:
  // No output may replace one of `inputs`, the usual berth.toml, another output, or a file of another kind.
  Outputs(const Arguments& args, const Console& console, std::vector<std::filesystem::path> inputs);

  // The path, for something else to write. Absent if the flag is not given.
  std::optional<std::filesystem::path> claim(const std::string& flag);

  // Comes before the work, so that a bad path costs none. It does nothing if the flag is not given.
  void open(const std::string& flag);
  // Fills each file that is open. None takes its name unless all could be written.
  void write(const std::map<std::string, std::function<std::string()>>& contents_by_flag);

  // Standard output, unless a file has taken that.
  std::ostream& results() const;

 private:
  const Arguments& args_;
  const Console& console_;
  std::vector<std::filesystem::path> taken_;
  std::map<std::string, OutputFile> files_;
  std::string standard_output_flag_;
};

}  // namespace berth
