// What several groups of routes read from a request.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string_view>

#include "base/error.h"
#include "base/ids.h"
#include "server/route.h"

namespace berth::serve {

struct ClusterView;

// From `limit`.
std::int64_t page_limit(const Request& request, std::int64_t most = 1000);
// At most so many, from `offset` on.
template <typename Item>
std::span<const Item> page_of(std::span<const Item> items, const Request& request, std::size_t most) {
  const std::size_t offset =
      request.whole_number("offset", 0, std::numeric_limits<std::int64_t>::max()).value_or(0);
  items = items.subspan(std::min(offset, items.size()));
  return items.first(std::min(most, items.size()));
}

std::optional<bool> flag(const Request& request, std::string_view key);
// From {id}. Absent unless it is a number.
std::optional<std::int64_t> path_id(const Request& request);

// Turns an InputError from `find` into a 404.
template <typename Find>
auto or_not_found(const Find& find) {
  try {
    return find();
  } catch (const InputError& error) {
    throw HttpFailure(404, error.what());
  }
}

// The one that {host} names.
HostId named_host(const ClusterView& view, const Request& request);

}  // namespace berth::serve
