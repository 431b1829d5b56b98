#include "platforms/openstack/placement.h"

#include <limits>

#include "platforms/reply_fields.h"

namespace berth::openstack {
namespace {

constexpr std::int64_t kLargestInteger = std::numeric_limits<std::int32_t>::max();  // In its database.

std::map<std::string, Stock> read_stocks(const JsonValue& root) {
  std::map<std::string, Stock> stocks;
  for (const JsonValue& entry : member(root, "inventories").members()) {
    stocks[std::string(entry.key())] = {
        .total = member(entry, "total").whole_number(0, kLargestInteger),
        .reserved = member(entry, "reserved").whole_number(0, kLargestInteger),
        .ratio = member(entry, "allocation_ratio").number(0, std::numeric_limits<float>::max())};
  }
  return stocks;
}

void add_traits(Session& session, const std::set<std::string>& wanted, std::map<std::string, Offer>& offers) {
  std::vector<std::string> traits;
  std::vector<std::string> paths;
  session.read({.path = "/traits?associated=true", .service = "placement"}, [&](const JsonValue& root) {
    for (const std::string& trait : texts_of(member(root, "traits"))) {
      if (!wanted.contains(trait) && !trait.starts_with("CUSTOM_")) continue;
      traits.push_back(trait);
      paths.push_back("/resource_providers?required=" + url_escaped(trait));
    }
  });
  std::vector<std::vector<std::string>> holders(traits.size());
  session.read_each(paths, [&](std::size_t index, const JsonValue& root) {
    for (const JsonValue& entry : member(root, "resource_providers").items())
      holders[index].push_back(member(entry, "root_provider_uuid").name());
  });
  for (std::size_t index = 0; index < traits.size(); ++index) {
    for (const std::string& holder : holders[index]) {
      if (offers.contains(holder)) offers[holder].traits.insert(traits[index]);
    }
  }
}

}  // namespace

// No call gives the ratios and reserves of many providers, but any change raises a generation.
void Placement::read_providers(Session& session, const std::set<std::string>& hypervisors) {
  std::map<std::string, Provider> providers;
  std::vector<Provider*> changed;
  std::vector<std::string> paths;
  session.read({.path = "/resource_providers", .service = "placement"}, [&](const JsonValue& root) {
    for (const JsonValue& entry : member(root, "resource_providers").items()) {
      const std::string id = member(entry, "uuid").name();
      const Provider listed{.root = member(entry, "root_provider_uuid").name(),
                            .generation = member(entry, "generation").whole_number(0, kLargestInteger)};
      if (!hypervisors.contains(listed.root)) continue;
      const auto [added, is_first] = providers.emplace(id, listed);
      if (!is_first) entry.fail("is listed twice");
      const auto known = providers_.find(id);
      if (known != providers_.end() && known->second.generation == listed.generation) {
        added->second.stocks = known->second.stocks;
      } else {
        changed.push_back(&added->second);
        paths.push_back("/resource_providers/" + url_escaped(id) + "/inventories");
      }
    }
  });
  session.read_each(
      paths, [&](std::size_t index, const JsonValue& root) { changed[index]->stocks = read_stocks(root); });
  providers_ = std::move(providers);
}

std::map<std::string, Offer> Placement::read_offers(Session& session,
                                                    const std::set<std::string>& hypervisors,
                                                    const std::set<std::string>& traits) {
  read_providers(session, hypervisors);
  std::map<std::string, Offer> offers;
  for (const auto& [id, provider] : providers_) {
    Offer& offer = offers[provider.root];
    for (const auto& [resource_class, stock] : provider.stocks) {
      Stock& sum = offer.stocks[resource_class];
      sum = {
          .total = sum.total + stock.total, .reserved = sum.reserved + stock.reserved, .ratio = stock.ratio};
    }
  }
  add_traits(session, traits, offers);
  return offers;
}

}  // namespace berth::openstack
