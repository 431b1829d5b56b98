#pragma once

#include "platforms/prometheus/client.h"
#include "platforms/prometheus/queries.h"

namespace berth {

// [prometheus] serves a cluster's VMs and the scaled services at once, so each reader allows all its keys.
inline JsonObject prometheus_table(const JsonValue& table) {
  std::vector<std::string_view> keys = PromClient::keys();
  for (const std::string_view key : PromQueries::keys()) keys.push_back(key);
  return {table, keys};
}

}  // namespace berth
