#include "formats/near_names.h"

#include <fmt/core.h>

#include "formats/text.h"

namespace berth {

std::string id_hint(std::string_view typed, const NameIndex& ids) {
  // Numbered ids are all near one another, so only a lone near miss makes a useful hint.
  const std::string lower = lower_case(trimmed(typed));
  std::string_view meant;
  int near_misses = 0;
  for (std::uint32_t entry = 0; entry < ids.size(); ++entry) {
    const std::string known = lower_case(ids.name(entry));
    if (lower != known && !is_near_miss(lower, known)) continue;
    meant = ids.name(entry);
    near_misses = lower == known ? 1 : near_misses + 1;
    if (lower == known) break;
  }
  return near_misses == 1 ? fmt::format("; did you mean {}?", in_quotes(meant)) : "";
}

std::optional<std::string> spelt_alike(const NameIndex& names, std::string_view kind) {
  NameIndex plain_names;  // Numbered like `names`, until one repeats.
  for (std::uint32_t entry = 0; entry < names.size(); ++entry) {
    std::string plain = lower_case(names.name(entry));
    std::erase(plain, ' ');
    if (const auto [earlier, is_new] = plain_names.add(plain); !is_new) {
      return fmt::format("{} and {} count as two {}; spell them alike if they are one",
                         in_quotes(names.name(earlier)), in_quotes(names.name(entry)), kind);
    }
  }
  return std::nullopt;
}

}  // namespace berth
