// A request as it came, before anything in it is trusted.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace berth::serve {

// The views are valid until it is answered. A header that is absent is empty.
struct Incoming {
  std::string_view peer;  // The address that it came from.
  std::string_view method;
  std::string_view path;  // Still percent-encoded, as is the query.
  std::vector<std::pair<std::string_view, std::string_view>> query;
  std::string_view host;
  std::string_view origin;
  std::string_view fetch_site;
  std::string_view fetch_mode;
  std::string_view content_type;
  std::string_view authorization;
  std::string_view forwarded_for;
  bool is_forwarded = false;  // It bears some mark of a proxy.
  std::string body;

  bool only_reads() const { return method == "GET" || method == "HEAD"; }
};

}  // namespace berth::serve
