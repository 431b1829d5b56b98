#include "cli/vm_options.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "cli/value_parsers.h"
#include "formats/limits.h"
#include "formats/numbers.h"
#include "formats/values.h"

namespace berth {
namespace {

std::pair<std::string, std::int64_t> parse_device(const std::string& text) {
  const std::size_t equals = text.rfind('=');
  const std::string name = text.substr(0, equals);
  const double count = equals == std::string::npos ? 1 : plain_number(text.substr(equals + 1)).value_or(0);
  if (name.empty() || count < 1 || count > limits::kDevices || count != std::floor(count)) {
    throw InputError(fmt::format("'{}' is not a device such as gpu or gpu=2", text));
  }
  return {name, std::llround(count)};
}

}  // namespace

std::vector<Option> vm_options(bool size_required) {
  return grouped(
      kVmGroup,
      {{.name = "--cpus", .value = "N", .help = "Its cpus", .required = size_required},
       {.name = "--memory",
        .value = "SIZE",
        .help = "Its memory, such as 16G or 512M",
        .required = size_required},
       {.name = "--requires", .value = "TAG", .help = "A tag that its host must have", .repeatable = true},
       {.name = "--numa-cells", .value = "N", .help = "Split it evenly over this many NUMA cells"},
       {.name = "--hugepages",
        .value = "SIZE",
        .help = "Back its memory with pages of this size, such as 1G"},
       {.name = "--dedicated-cpus", .help = "Give it cpus of its own"},
       {.name = "--device",
        .value = "NAME[=COUNT]",
        .help = "A counted device that it needs",
        .repeatable = true}});
}

std::optional<Resources> read_vm_size(const Arguments& args) {
  const auto cpus = args.parsed("--cpus", parse_cpus);
  const auto memory = args.parsed("--memory", parse_memory);
  if (cpus && memory) return Resources{.cpus = *cpus, .memory = *memory};
  if (cpus) throw InputError("--cpus", "needs --memory too");
  if (memory) throw InputError("--memory", "needs --cpus too");
  return std::nullopt;
}

std::shared_ptr<const VmNeeds> read_vm_needs(const Arguments& args) {
  const auto given = [&args](const char* name) { return args.has(name); };
  if (std::ranges::none_of(
          std::array{"--requires", "--numa-cells", "--hugepages", "--dedicated-cpus", "--device"}, given)) {
    return nullptr;
  }
  const std::set<std::string> tags(args.texts("--requires").begin(), args.texts("--requires").end());
  VmNeeds needs{.tags = {tags.begin(), tags.end()}};
  VmTopology& topology = needs.topology;
  topology.numa_cells = args.whole_number("--numa-cells", 1, limits::kNumaCells).value_or(0);
  topology.hugepage_kib = args.parsed("--hugepages", parse_page_size).value_or(0);
  topology.dedicated_cpus = args.has("--dedicated-cpus");
  for (const auto& [name, count] : args.all_parsed("--device", parse_device)) topology.devices[name] += count;
  return std::make_shared<const VmNeeds>(std::move(needs));
}

}  // namespace berth
