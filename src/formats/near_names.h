// Names that differ from one another by what is probably a slip.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "formats/name_index.h"

namespace berth {

// `; did you mean "db1"?` if `typed` is nearly one of `ids`, and otherwise nothing.
std::string id_hint(std::string_view typed, const NameIndex& ids);

// A warning about the first two of `names` that differ only in case or spaces. `kind` is a plural, such
// as "racks": a rule would take those for separate, and might leave both replicas in one.
std::optional<std::string> spelt_alike(const NameIndex& names, std::string_view kind);

}  // namespace berth
