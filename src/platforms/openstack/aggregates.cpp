#include "platforms/openstack/aggregates.h"

#include <algorithm>
#include <cmath>
#include <compare>

#include "formats/numbers.h"
#include "formats/text.h"
#include "platforms/reply_fields.h"
#include "platforms/words.h"

namespace berth::openstack {
namespace {

// Not a number, for which no comparison holds, unless all of the text is one.
double number_in(const std::string& text) { return plain_number(text).value_or(std::nan("")); }

// Absent if `sign` is no comparison.
std::optional<bool> holds(std::string_view sign, std::partial_ordering order) {
  if (sign == "==") return std::is_eq(order);
  if (sign == "!=") return std::is_lt(order) || std::is_gt(order);
  if (sign == ">=") return std::is_gteq(order);
  if (sign == "<=") return std::is_lteq(order);
  return std::nullopt;
}

bool matches(const std::string& value, const std::string& requirement) {
  const std::vector<std::string> words = split(requirement, " \t\r\n");
  if (words.size() < 2) return value == requirement;
  const std::string& sign = words[0];
  const std::span operands = std::span(words).subspan(1);
  const auto is_inside = [&](const std::string& word) { return mentions(value, word); };
  if (sign == "<or>") return std::ranges::count(operands, value) > 0;
  if (sign == "<in>") return is_inside(operands[0]);
  if (sign == "<all-in>") return std::ranges::all_of(operands, is_inside);
  if (sign == "s<") return value < operands[0];
  if (sign == "s>") return value > operands[0];
  const auto verdict = sign.starts_with('s')
                           ? holds(sign.substr(1), value <=> operands[0])
                           : holds(sign == "=" ? ">=" : sign, number_in(value) <=> number_in(operands[0]));
  return verdict.value_or(value == requirement);
}

// One key may hold several values, with commas between them.
void add_values(const std::string& list, std::set<std::string>& values) {
  for (const std::string& value : split(list, ",")) values.emplace(trimmed(value));
}

}  // namespace

bool Membership::meets(const std::string& key, const std::string& requirement) const {
  const auto values = metadata.find(key);
  return values != metadata.end() && std::ranges::any_of(values->second, [&](const std::string& value) {
           return matches(value, requirement);
         });
}

std::set<std::string> Membership::projects() const {
  std::set<std::string> ids;
  for (const auto& [key, values] : metadata) {
    if (key.starts_with("filter_tenant_id")) ids.insert(values.begin(), values.end());
  }
  return ids;
}

std::map<std::string, Membership> read_memberships(Session& session) {
  std::map<std::string, Membership> memberships;
  session.read({.path = "/os-aggregates"}, [&](const JsonValue& root) {
    for (const JsonValue& aggregate : member(root, "aggregates").items()) {
      const JsonValue metadata = member(aggregate, "metadata");
      for (const std::string& host : texts_of(member(aggregate, "hosts"))) {
        Membership& membership = memberships[host];
        membership.names.insert(member(aggregate, "name").label());
        for (const JsonValue& item : metadata.members()) {
          if (item.kind() != JsonKind::kNull)
            add_values(item.label(), membership.metadata[std::string(item.key())]);
        }
      }
    }
  });
  return memberships;
}

}  // namespace berth::openstack
