#include "server/routes/parameters.h"

#include <charconv>

#include "app/serve/cluster_view.h"
#include "app/snapshot_lookup.h"
#include "formats/text.h"

namespace berth::serve {

std::int64_t page_limit(const Request& request, std::int64_t most) {
  constexpr std::int64_t kUsual = 100;
  return request.whole_number("limit", 1, most).value_or(kUsual);
}

std::optional<bool> flag(const Request& request, std::string_view key) {
  const std::optional<std::string> text = request.text(key);
  if (!text) return std::nullopt;
  const std::string word = lower_case(*text);
  if (word != "true" && word != "false") throw InputError(std::string(key), "must be true or false");
  return word == "true";
}

std::optional<std::int64_t> path_id(const Request& request) {
  const std::string_view text = request.path.at("id");
  std::int64_t id = 0;
  return std::from_chars(text.begin(), text.end(), id).ptr == text.end() ? std::optional(id) : std::nullopt;
}

HostId named_host(const ClusterView& view, const Request& request) {
  return or_not_found([&] { return find_host(view.snapshot, request.path.at("host")); });
}

}  // namespace berth::serve
