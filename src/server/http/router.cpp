#include "server/http/router.h"

#include <microhttpd.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "formats/json/value.h"
#include "formats/text.h"
#include "report/text.h"

namespace berth::serve {
namespace {

std::string decoded(std::string_view encoded) {
  std::string text(encoded);
  text.resize(MHD_http_unescape(text.data()));
  if (printable(text) != text) throw InputError("the URL", "holds a control character, or is not UTF-8");
  return text;
}

// They are cut apart before they are decoded, so one may hold a slash.
std::vector<std::string> segments_of(std::string_view path) {
  std::vector<std::string> segments;
  for (std::size_t start = 0; start <= path.size();) {
    const std::size_t end = std::min(path.find('/', start), path.size());
    segments.push_back(decoded(path.substr(start, end - start)));
    start = end + 1;
  }
  return segments;
}

bool is_name(const std::string& segment) { return segment.starts_with('{'); }

bool stands_for(const std::string& pattern, const std::string& given) {
  return is_name(pattern) ? !given.empty() : pattern == given;
}

}  // namespace

Router::Router(std::vector<Route> routes) {
  for (Route& route : routes) {
    std::vector<std::string> segments = segments_of(route.pattern);
    entries_.push_back({std::move(route), std::move(segments)});
  }
  std::ranges::stable_sort(entries_, {},
                           [](const Entry& entry) { return std::ranges::count_if(entry.segments, is_name); });
}

Router::Match Router::find(std::string_view method, std::string_view path) const {
  std::vector<std::string> given = segments_of(path);
  std::set<std::string_view> others;
  for (const auto& [route, segments] : entries_) {
    if (!std::ranges::equal(segments, given, stands_for)) continue;
    if (route.method != (method == "HEAD" ? "GET" : method)) {
      others.insert(route.method);
      continue;
    }
    Match match{.route = &route};
    for (std::size_t at = 0; at < segments.size(); ++at) {
      if (is_name(segments[at]))
        match.parameters.emplace(segments[at].substr(1, segments[at].size() - 2), std::move(given[at]));
    }
    return match;
  }
  if (others.contains("GET")) others.insert("HEAD");
  Match none;
  for (const std::string_view other : others)
    none.allowed.append(none.allowed.empty() ? "" : ", ").append(other);
  return none;
}

decltype(Request::query) read_query(const Route& route, const Incoming& incoming) {
  decltype(Request::query) query;
  for (const auto& [encoded_key, value] : incoming.query) {
    const std::string key = decoded(encoded_key);
    if (key.empty() && value.empty()) continue;
    if (std::ranges::count(route.query_keys, key) == 0) {
      const std::vector<std::string_view> known(route.query_keys.begin(), route.query_keys.end());
      throw InputError(in_quotes(key),
                       "is not a parameter of this route" + (known.empty() ? "" : choices_hint(key, known)));
    }
    if (!query.emplace(key, decoded(value)).second) throw InputError(key, "is given twice");
  }
  return query;
}

}  // namespace berth::serve
