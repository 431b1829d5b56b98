#include "server/http/dispatcher.h"

#include <fmt/core.h>

#include "base/blocked.h"
#include "base/remote_error.h"
#include "formats/text.h"
#include "report/text.h"
#include "server/http/browser_guards.h"
#include "server/http/refusal.h"

namespace berth::serve {
namespace {

constexpr std::chrono::seconds kWrongTokenEvery{6};
constexpr RateLimiter::Rate kWrongTokenRate{kWrongTokenEvery, 10};

RateLimiter::Rate per_second(std::int64_t requests) {
  return {RateLimiter::Clock::duration(std::chrono::seconds(1)) / requests, 2 * requests};
}

// A proxy adds the last address of the list. Those before it are the client's own word.
std::string_view client_of(const Incoming& incoming, const ListenerSettings& settings) {
  constexpr std::size_t kLongestAddress = 45;
  if (!settings.behind_tls_proxy || incoming.forwarded_for.empty()) return incoming.peer;
  return trimmed(incoming.forwarded_for.substr(incoming.forwarded_for.rfind(',') + 1))
      .substr(0, kLongestAddress);
}

std::string_view bearer_of(std::string_view authorization) {
  constexpr std::string_view kScheme = "bearer ";
  if (lower_case(authorization.substr(0, kScheme.size())) != kScheme) return {};
  return trimmed(authorization.substr(kScheme.size()));
}

Response unauthorized(std::string_view message) {
  return refusal(401, message, {{"WWW-Authenticate", "Bearer"}});
}

Response too_many(std::int64_t rate, std::string_view whose) {
  return refusal(429, fmt::format("more than the limit of {} requests a second {}", rate, whose),
                 {{"Retry-After", "1"}});
}

}  // namespace

Dispatcher::Dispatcher(std::vector<Route> routes, SharedRecords& records,
                       std::function<void(const std::string&)> log)
    : log_(std::move(log)), router_(std::move(routes)), tokens_(records, log_) {}

Response Dispatcher::answer(Incoming incoming, const ListenerSettings& settings) {
  try {
    return dispatch(incoming, settings);
  } catch (const HttpFailure& failure) {
    return refusal(failure.status(), failure.what());
  } catch (const StorageError& error) {
    return refusal(503, error.what());
  } catch (const InputError& error) {
    return refusal(400, error.what());
  } catch (const Blocked& blocked) {
    return refusal(409, blocked.what());
  } catch (const RemoteError& error) {
    return refusal(502, error.what());
  } catch (const std::exception& error) {
    log_(printable(
        fmt::format("Internal error in {} {}: {}", incoming.method, in_quotes(incoming.path), error.what())));
    return refusal(500, "an internal error; the service's log has the details");
  }
}

Response Dispatcher::dispatch(Incoming& incoming, const ListenerSettings& settings) {
  if (auto refused = refuse_foreign_host(incoming, settings)) return std::move(*refused);
  Router::Match match = router_.find(incoming.method, incoming.path);
  // Before the rates, so that another site's page cannot use up those of the operator's address.
  const bool is_public = match.route != nullptr && match.route->needs == Clearance::kAnyone;
  if (auto refused = refuse_cross_site(incoming, settings, is_public)) return std::move(*refused);
  auto identity = identify(incoming, settings);
  if (auto* refused = std::get_if<Response>(&identity)) return std::move(*refused);
  if (match.route == nullptr) {
    if (match.allowed.empty()) return refusal(404, "there is no such route; /v1/openapi.json lists them");
    return refusal(405, "this route takes only " + match.allowed, {{"Allow", match.allowed}});
  }
  Caller& caller = std::get<Caller>(identity);
  if (auto refused = refuse_caller(caller, *match.route)) return std::move(*refused);
  return match.route->handle({.caller = std::move(caller),
                              .path = std::move(match.parameters),
                              .query = read_query(*match.route, incoming),
                              .body = std::move(incoming.body)});
}

std::variant<Caller, Response> Dispatcher::identify(const Incoming& incoming,
                                                    const ListenerSettings& settings) {
  const ListenerLimits& limits = settings.limits;
  const std::string_view client = client_of(incoming, settings);
  if (incoming.authorization.empty()) {
    if (!by_address_.admit(client, per_second(limits.address_rate)))
      return too_many(limits.address_rate, "without a token");
    // A proxy that the configuration does not mention still brings other machines' requests.
    const bool is_local = settings.is_private() && !incoming.is_forwarded;
    return Caller{.clearance = is_local ? Clearance::kViewer : Clearance::kAnyone};
  }
  const std::string_view secret = bearer_of(incoming.authorization);
  std::optional<Caller> caller = tokens_.find(secret);
  if (!caller) {
    if (!wrong_tokens_.admit(client, kWrongTokenRate)) {
      return refusal(429, "too many wrong tokens have come from this address",
                     {{"Retry-After", std::to_string(kWrongTokenEvery.count())}});
    }
    tokens_.catch_up();
    caller = tokens_.find(secret);
  }
  if (!caller) return unauthorized("the token is wrong or revoked; send one as Authorization: Bearer TOKEN");
  if (!by_token_.admit(caller->name, per_second(limits.token_rate)))
    return too_many(limits.token_rate, "with this token");
  return std::move(*caller);
}

std::optional<Response> Dispatcher::refuse_caller(const Caller& caller, const Route& route) const {
  const bool changes = route.needs == Clearance::kOperator;
  if (caller.clearance < route.needs) {
    if (!caller.name.empty())
      return refusal(403, "this needs an operator's token, and " + caller.name + " is a viewer");
    return unauthorized(
        fmt::format("this needs {} token; 'berth token create' makes one", changes ? "an operator's" : "a"));
  }
  if (changes && !tokens_.is_current())
    return refusal(503, "the records cannot be read, so it is not known whether the token still holds");
  return std::nullopt;
}

}  // namespace berth::serve
