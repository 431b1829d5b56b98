// Finds the route that a path and a method name.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "server/http/incoming.h"
#include "server/route.h"

namespace berth::serve {

class Router {
 public:
  struct Match {
    const Route* route = nullptr;
    decltype(Request::path) parameters;
    std::string allowed;  // Without a route: the methods that the path does take, if any.
  };

  explicit Router(std::vector<Route> routes);

  // HEAD goes where GET does, and a word in a pattern wins over a {name}. Throws InputError.
  Match find(std::string_view method, std::string_view path) const;

 private:
  struct Entry {
    Route route;
    std::vector<std::string> segments;
  };

  std::vector<Entry> entries_;
};

// Throws an InputError for a key that the route does not take, or that comes twice.
decltype(Request::query) read_query(const Route& route, const Incoming& incoming);

}  // namespace berth::serve
