#include "platforms/openstack/pages.h"

#include <fmt/format.h>

#include <unordered_set>

#include "formats/text.h"
#include "platforms/reply_fields.h"

namespace berth::openstack {
namespace {

constexpr std::size_t kMostEntries = 10'000'000;

class SeenIds {
 public:
  // Returns the id.
  std::string add(const JsonValue& item) {
    std::string id = member(item, "id").name();
    if (!ids_.insert(id).second) item.fail("was listed before, so the pages run in a loop");
    if (ids_.size() > kMostEntries) item.fail(fmt::format("is past the limit of {} entries", kMostEntries));
    return id;
  }
  std::size_t count() const { return ids_.size(); }

 private:
  std::unordered_set<std::string> ids_;
};

// The scheme, host and port, without a port that is the default.
std::string origin_of(const std::string& url) {
  std::string origin = lower_case(url.substr(0, url.find_first_of("/?#", url.find("//") + 2)));
  if (origin.ends_with(origin.starts_with("https:") ? ":443" : ":80")) origin.erase(origin.rfind(':'));
  return origin;
}

// The query of the next page, or nothing. Its path is left aside, since proxies rewrite those.
std::string next_query(const JsonValue& root, const std::string& key, const std::string& endpoint) {
  const auto links = root.find(key + "_links");
  if (!links) return {};
  for (const JsonValue& link : links->items()) {
    if (text_at(link, "rel") != "next") continue;
    const std::string url = member(link, "href").name();
    if (origin_of(url) != origin_of(endpoint)) {
      link.fail("leads to another server, " + in_quotes(origin_of(url)) +
                "; behind a proxy, set Nova's enable_proxy_headers_parsing or compute_link_prefix");
    }
    if (url.find("marker=") == std::string::npos) link.fail("does not say where the next page begins");
    return url.substr(url.find('?') + 1);
  }
  return {};
}

std::string query_with(const Listing& listing, const HttpFields& more) {
  HttpFields fields = listing.query;
  fields.insert(fields.end(), more.begin(), more.end());
  return form_encoded(fields);
}

}  // namespace

void read_linked_pages(Session& session, const Listing& listing, const ReadJson& read_item) {
  const std::string limit = std::to_string(session.settings().page_size);
  const std::string endpoint = session.endpoint("compute");
  SeenIds seen;
  std::unordered_set<std::string> asked;
  std::string query = query_with(listing, {{"limit", limit}});
  while (!query.empty()) {
    if (!asked.insert(query).second) throw session.broken("the pages of " + listing.key + " run in a loop");
    session.read({.path = listing.path + '?' + query, .version = listing.version},
                 [&](const JsonValue& root) {
                   std::string last;
                   for (const JsonValue& item : member(root, listing.key).items()) {
                     last = seen.add(item);
                     read_item(item);
                   }
                   query = next_query(root, listing.key, endpoint);
                   if (last.empty() && !query.empty()) root.fail("is an empty page that links to another");
                   if (query.empty() && !last.empty() && listing.may_end_early)
                     query = query_with(listing, {{"limit", limit}, {"marker", last}});
                 });
  }
}

// Each page begins with the last entry of the one before, which shows that nothing slid past.
void read_offset_pages(Session& session, const Listing& listing, const ReadJson& read_item) {
  const std::string limit = std::to_string(session.settings().page_size + 1);
  SeenIds seen;
  std::string last;
  for (bool more = true; more;) {
    const std::size_t overlap = last.empty() ? 0 : 1;
    const std::string offset = std::to_string(seen.count() - overlap);
    const std::string path = listing.path + '?' + query_with(listing, {{"limit", limit}, {"offset", offset}});
    session.read({.path = path, .version = listing.version}, [&](const JsonValue& root) {
      const std::vector<JsonValue> items = member(root, listing.key).items();
      if (overlap > 0 && (items.empty() || member(items.front(), "id").name() != last))
        root.fail("shows that the list changed while it was being read; try again");
      for (const JsonValue& item : std::span(items).subspan(overlap)) {
        last = seen.add(item);
        read_item(item);
      }
      more = items.size() > overlap;
    });
  }
}

}  // namespace berth::openstack
