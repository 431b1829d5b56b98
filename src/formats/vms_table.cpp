// Reads vms.csv.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include "base/error.h"
#include "formats/limits.h"
#include "formats/numbers.h"
#include "formats/text.h"
#include "formats/trace_tables.h"

namespace berth {
namespace {

constexpr std::array<std::string_view, 7> kFixedColumns{"id",         "start", "end",       "cpus",
                                                        "memory_gib", "host",  "migratable"};
constexpr std::array<std::string_view, 3> kOptionalColumns{"host", "migratable", "tenant"};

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

// Collects one feature column.
struct TraitReader {
  std::size_t column;
  TraitColumn trait;
  NameIndex values;

  void read(const TableReader& table) {
    const std::string_view text = table.text(column);
    if (text.empty()) {
      trait.cells.push_back(TraitColumn::kEmptyCell);
      return;
    }
    const auto [number, is_new] = values.add(text);
    if (is_new) trait.values.emplace_back(text);
    trait.cells.push_back(number);
  }
};

std::vector<TraitReader> find_traits(const TableReader& table, std::vector<std::string>& warnings) {
  std::vector<TraitReader> traits;
  NameIndex names;
  for (std::size_t column = 0; column < table.headings().size(); ++column) {
    const std::string& heading = table.headings()[column];
    const std::string key = column_key(heading);
    if (heading.empty() || std::ranges::count(kFixedColumns, key) > 0) continue;
    if (traits.size() == limits::kFeatures)
      throw InputError(table.place(),
                       fmt::format("has more than the limit of {} features", limits::kFeatures));
    const std::string name = key == "tenant" ? key : lower_case(heading);
    if (!names.add(name).is_new) throw InputError(table.place(), "two columns are named " + name);
    if (const std::string hint = spelling_hint(table, heading, kOptionalColumns); !hint.empty()) {
      warnings.push_back(
          fmt::format("{}: the column {} is read as a feature{}", table.place(), in_quotes(heading), hint));
    }
    traits.push_back({.column = column, .trait = {.name = name}});
  }
  return traits;
}

HostId read_host(const TableReader& table, std::size_t column, const NameIndex& hosts) {
  if (const auto row = hosts.find(table.text(column))) return HostId(*row);
  if (table.has_value(column))
    table.fail(column, in_quotes(table.text(column)) + " is an unknown host; hosts.csv does not list it");
  return {};
}

}  // namespace

void read_vms_table(const std::filesystem::path& path, TraceDraft& draft) {
  TableReader table(path, {.columns = {"id", "start", "end", "cpus", "memory_gib"}});
  const std::size_t id = table.column("id");
  const std::size_t start = table.column("start");
  const std::size_t end = table.column("end");
  const std::size_t cpus = table.column("cpus");
  const std::size_t memory = table.column("memory_gib");
  const std::optional<std::size_t> host = table.find("host");
  const std::optional<std::size_t> migratable = table.find("migratable");
  std::vector<TraitReader> traits = find_traits(table, draft.warnings);

  Trace& trace = draft.trace;
  // Untouched memory is free, whereas growing copies every VM into fresh pages.
  constexpr std::size_t kManyVms = 1'000'000;
  trace.vms.reserve(kManyVms);
  while (table.next()) {
    TraceVm& vm = trace.vms.emplace_back();
    if (trace.vms.size() * traits.size() > limits::kCells)
      throw InputError(table.place(),
                       fmt::format("the features exceed the limit of {} cells", limits::kCells));
    vm.spec.name = draft.vm_ids.read(table, id);
    const Lifespan life = draft.span.read_lifespan(table, start, end);
    vm.start = life.start;
    vm.end = life.end;
    vm.spec.size = {.cpus = table.cpus(cpus), .memory = table.memory(memory)};
    if (const auto column = table.filled(migratable)) vm.spec.migratable = table.boolean(*column);
    const HostId named_host = host ? read_host(table, *host, draft.host_ids.rows()) : HostId();
    if (!vm.start) vm.host = named_host;
    for (TraitReader& reader : traits) reader.read(table);
  }
  if (trace.vms.empty()) throw InputError(table.file(), "lists no VMs");
  for (TraitReader& reader : traits) {
    reader.trait.numbers = trait_numbers(reader.trait.values);
    trace.traits.push_back(std::move(reader.trait));
  }
  trace.dated = table.has_dates();
}

}  // namespace berth
