#include "formats/snapshot/listed_ids.h"

#include <fmt/core.h>

#include <string>

#include "formats/text.h"

namespace berth {

void ListedIds::add(std::string_view id, const JsonValue& place) {
  const auto [earlier, is_new] = ids_.add(id);
  if (!is_new)
    place.fail(fmt::format("{} is a duplicate of the id of {}[{}]", in_quotes(id), list_, earlier));
}

std::uint32_t ListedIds::position(const JsonValue& reference) const {
  const std::string id = reference.name();
  if (const auto found = ids_.find(id)) return *found;

  // Numbered ids are all near one another, so only a lone near miss makes a useful hint.
  const std::string typed = lower_case(trimmed(id));
  std::string_view meant;
  int near_misses = 0;
  for (std::uint32_t entry = 0; entry < ids_.size(); ++entry) {
    const std::string known = lower_case(ids_.name(entry));
    if (typed != known && !is_near_miss(typed, known)) continue;
    meant = ids_.name(entry);
    near_misses = typed == known ? 1 : near_misses + 1;
    if (typed == known) break;
  }
  reference.fail(fmt::format("{} is unknown: nothing in {} has that id{}", in_quotes(id), list_,
                             near_misses == 1 ? fmt::format("; did you mean {}?", in_quotes(meant)) : ""));
}

}  // namespace berth
