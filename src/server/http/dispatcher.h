// Takes a request through the guards, the tokens and the rate limits to its route. Any thread may use it.
#pragma once

#include <variant>

#include "config/listener_settings.h"
#include "server/http/rate_limiter.h"
#include "server/http/router.h"
#include "server/http/token_cache.h"

namespace berth::serve {

class Dispatcher {
 public:
  Dispatcher(std::vector<Route> routes, SharedRecords& records, std::function<void(const std::string&)> log);

  // Every failure becomes an answer.
  Response answer(Incoming incoming, const ListenerSettings& settings);

 private:
  Response dispatch(Incoming& incoming, const ListenerSettings& settings);
  std::variant<Caller, Response> identify(const Incoming& incoming, const ListenerSettings& settings);
  std::optional<Response> refuse_caller(const Caller& caller, const Route& route) const;

  std::function<void(const std::string&)> log_;
  Router router_;
  TokenCache tokens_;
  RateLimiter by_token_;
  RateLimiter by_address_;
  RateLimiter wrong_tokens_;
};

}  // namespace berth::serve
