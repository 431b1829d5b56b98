#include "formats/snapshot/listed_ids.h"

#include <fmt/core.h>

#include <string>

#include "formats/near_names.h"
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
  reference.fail(
      fmt::format("{} is unknown: nothing in {} has that id{}", in_quotes(id), list_, id_hint(id, ids_)));
}

}  // namespace berth
