#include "platforms/yaml_file.h"

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <sstream>

#include "base/error.h"
#include "formats/files/input_file.h"
#include "formats/numbers.h"

namespace berth {
namespace {

constexpr int kMostDepth = 32;
constexpr int kMostAliases = 1000;
constexpr int kMostMerges = 100;  // Followed in looking for one key.

InputError too_deep(const std::string& file) {
  return {file, fmt::format("is nested deeper than the limit of {} levels", kMostDepth)};
}

// The scanner queues all that is inside brackets before it reports the first of them.
void refuse_runaway_brackets(std::string_view text, const std::string& file) {
  constexpr int kMostOpen = 1000;  // Far over the limit, since those in strings and comments count too.
  int open = 0;
  for (const char letter : text) {
    if ((letter == '[' || letter == '{') && ++open > kMostOpen) throw too_deep(file);
    if ((letter == ']' || letter == '}') && open > 0) --open;
  }
}

// Sees the file before a tree is built from it.
class LimitCheck final : public YAML::EventHandler {
 public:
  explicit LimitCheck(std::string file) : file_(std::move(file)) {}

  void OnDocumentStart(const YAML::Mark&) override {}
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark&, YAML::anchor_t) override {}
  void OnScalar(const YAML::Mark&, const std::string&, YAML::anchor_t, const std::string&) override {}
  void OnAlias(const YAML::Mark&, YAML::anchor_t) override {
    if (++aliases_ > kMostAliases)
      throw InputError(file_, fmt::format("has more than the limit of {} aliases", kMostAliases));
  }
  void OnSequenceStart(const YAML::Mark&, const std::string&, YAML::anchor_t,
                       YAML::EmitterStyle::value) override {
    descend();
  }
  void OnMapStart(const YAML::Mark&, const std::string&, YAML::anchor_t, YAML::EmitterStyle::value) override {
    descend();
  }
  void OnSequenceEnd() override { --depth_; }
  void OnMapEnd() override { --depth_; }

 private:
  void descend() {
    if (++depth_ > kMostDepth) throw too_deep(file_);
  }

  std::string file_;
  int depth_ = 0;
  int aliases_ = 0;
};

YAML::Node parse(const std::filesystem::path& path, std::size_t most_bytes) {
  const std::string text = read_bytes(path, most_bytes);
  refuse_runaway_brackets(text, path.string());
  try {
    std::istringstream stream(text);
    LimitCheck check(path.string());
    YAML::Parser(stream).HandleNextDocument(check);
    return YAML::Load(text);
  } catch (const YAML::Exception& error) {
    // The library's own words may quote the file.
    throw InputError(path.string(), fmt::format("line {}, column {}: this is not valid YAML",
                                                error.mark.line + 1, error.mark.column + 1));
  }
}

// As in OpenStack's clients, the last of a repeated key wins, and `<<` merges other sections in.
std::optional<YAML::Node> child(const YAML::Node& parent, const std::string& key, const std::string& file) {
  std::vector<YAML::Node> pending{parent};
  for (int merges = 0; !pending.empty(); ++merges) {
    if (merges > kMostMerges)
      throw InputError(file, fmt::format("merges more than the limit of {} sections by <<", kMostMerges));
    const YAML::Node section = pending.back();
    pending.pop_back();
    if (!section.IsMap()) continue;
    // Assigning to a node would change the tree, hence `emplace`.
    std::optional<YAML::Node> found;
    std::optional<YAML::Node> merged;
    for (const auto& entry : section) {
      if (entry.first.Scalar() == key) found.emplace(entry.second);
      if (entry.first.Scalar() == "<<") merged.emplace(entry.second);
    }
    if (found) return found;
    if (!merged) continue;
    const YAML::Node others = *merged;
    if (!others.IsSequence()) pending.push_back(others);
    for (std::size_t left = others.IsSequence() ? others.size() : 0; left > 0; --left)
      pending.push_back(others[left - 1]);
  }
  return std::nullopt;
}

std::optional<YAML::Node> item(const YAML::Node& list, const std::string& key) {
  const std::optional<double> index = plain_number(key);
  if (!index || *index < 0 || *index >= static_cast<double>(list.size())) return std::nullopt;
  return list[static_cast<std::size_t>(*index)];
}

std::optional<YAML::Node> descendant(const YAML::Node& root, const YamlFile::Keys& keys,
                                     const std::string& file) {
  YAML::Node node = root;
  for (const std::string& key : keys) {
    const std::optional<YAML::Node> next = node.IsSequence() ? item(node, key) : child(node, key, file);
    if (!next || next->IsNull()) return std::nullopt;
    node.reset(*next);
  }
  return node;
}

}  // namespace

struct YamlFile::Tree {
  YAML::Node root;
};

YamlFile::YamlFile(const std::filesystem::path& path, std::size_t most_bytes)
    : path_(path), tree_(std::make_shared<const Tree>(Tree{parse(path, most_bytes)})) {}

std::optional<std::string> YamlFile::text(const Keys& keys) const {
  const std::optional<YAML::Node> node = descendant(tree_->root, keys, path_.string());
  if (!node) return std::nullopt;
  if (!node->IsScalar()) {
    throw InputError(path_.string(), fmt::format("{}: expected one value; put it in quotes if it has [ or {{",
                                                 fmt::join(keys, ".")));
  }
  return node->Scalar().empty() ? std::nullopt : std::optional(node->Scalar());
}

std::vector<std::string> YamlFile::sections(const Keys& keys) const {
  const std::optional<YAML::Node> node = descendant(tree_->root, keys, path_.string());
  std::vector<std::string> names;
  if (!node || !node->IsMap()) return names;
  for (const auto& entry : *node) {
    if (entry.second.IsMap()) names.push_back(entry.first.Scalar());
  }
  return names;
}

std::vector<YamlFile::Keys> YamlFile::items(const Keys& keys) const {
  const std::optional<YAML::Node> node = descendant(tree_->root, keys, path_.string());
  if (!node) return {};
  if (!node->IsSequence())
    throw InputError(path_.string(), fmt::format("{}: expected a list", fmt::join(keys, ".")));
  std::vector<Keys> found(node->size(), keys);
  for (std::size_t index = 0; index < found.size(); ++index) found[index].push_back(std::to_string(index));
  return found;
}

bool YamlFile::has(const Keys& keys) const {
  return descendant(tree_->root, keys, path_.string()).has_value();
}

}  // namespace berth
