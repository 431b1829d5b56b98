#include "server/http/http_server.h"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <future>

#include "base/blocked.h"
#include "base/remote_error.h"
#include "config/toml_document.h"
#include "io/clock.h"
#include "platforms/connection.h"
#include "server/http/rate_limiter.h"
#include "store/audit_trail.h"
#include "store/tokens.h"
#include "support/input_errors.h"
#include "support/temp_dir.h"

namespace berth::serve {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::Not;

// Sends exactly what it is given, as no HTTP library would.
class Client {
 public:
  explicit Client(int port) : socket_(socket(AF_INET, SOCK_STREAM, 0)) {
    const sockaddr_in address{AF_INET, htons(static_cast<std::uint16_t>(port)), {htonl(INADDR_LOOPBACK)}};
    const timeval patience{.tv_sec = 20};
    setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    EXPECT_EQ(connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
  }
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client() { close(socket_); }

  bool write(std::string_view text) const {
    return send(socket_, text.data(), text.size(), MSG_NOSIGNAL) > 0;
  }
  std::string read_to_end() const {
    std::string text;
    std::array<char, 4096> block{};
    for (ssize_t size = 0; (size = recv(socket_, block.data(), block.size(), 0)) > 0;)
      text.append(block.data(), size);
    return text;
  }

 private:
  int socket_;
};

MATCHER_P(Answers, status, "") { return arg.starts_with(fmt::format("HTTP/1.1 {} ", status)); }

Response throw_kind(const Request& request) {
  const std::string& kind = request.path.at("kind");
  if (kind == "input") throw InputError("bad \"input\"");
  if (kind == "blocked") throw Blocked("not now");
  if (kind == "remote") throw RemoteError(RemoteError::Kind::kBroken, "pve", "down");
  if (kind == "storage") throw StorageError("full");
  if (kind == "gone") throw HttpFailure(410, "gone");
  throw std::logic_error("a private detail");
}

class HttpServerTest : public testing::Test {
 protected:
  HttpServerTest() { start(); }

  void start() {
    const auto echo = [](const Request& request) {
      return Response{.body =
                          fmt::format("[{}|{}|{}]", request.path.at("name"), request.text("q").value_or(""),
                                      request.whole_number("n", 1, 9).value_or(0))};
    };
    const auto who = [](const Request& request) {
      return Response{.body = fmt::format("[{} {}]", request.caller.name, request.json().nodes.size())};
    };
    const auto slow = [this](const Request&) {
      entered.set_value();
      released.get_future().wait();
      return Response{};
    };
    server.emplace(settings,
                   std::vector<Route>{{"GET", "/things/{name}", Clearance::kViewer, {"q", "n"}, echo},
                                      {"GET", "/things/all", Clearance::kViewer, {}, who},
                                      {"GET", "/", Clearance::kAnyone, {}, who},
                                      {"POST", "/change", Clearance::kOperator, {}, who},
                                      {"GET", "/fail/{kind}", Clearance::kViewer, {}, throw_kind},
                                      {"GET", "/slow", Clearance::kViewer, {}, slow}},
                   records,
                   [this](const std::string& line) { records.use([&](Database&) { log += line; }); });
  }

  // `headers` are whole lines.
  std::string ask(const std::string& line, const std::string& headers = "", const std::string& body = "") {
    const Client client(server->address().port);
    client.write(fmt::format("{} HTTP/1.1\r\n{}{}Content-Length: {}\r\nConnection: close\r\n\r\n{}", line,
                             headers.starts_with("Host:") ? "" : "Host: localhost:1\r\n", headers,
                             body.size(), body));
    return client.read_to_end();
  }

  std::string bearer(const std::string& name, TokenRole role = TokenRole::kOperator) {
    return "Authorization: Bearer " + create_token(database, name, role, "root@test", 1) + "\r\n";
  }

  // For what a thread of the server's brings about.
  std::string ask_until(int status, const std::string& line, const std::string& headers = "") {
    std::string answer = ask(line, headers);
    for (int tries = 0; tries < 100 && !testing::Value(answer, Answers(status)); ++tries) {
      sleep_for(100);
      answer = ask(line, headers);
    }
    return answer;
  }

  const std::string json = "Content-Type: application/json\r\n";
  TempDir dir;
  Database database{dir / "berth.db"};
  SharedRecords records{database.place()};
  ListenerSettings settings{.address = {"127.0.0.1", 0}};
  std::string log;
  std::promise<void> entered;
  std::promise<void> released;
  std::optional<HttpServer> server;
};

TEST_F(HttpServerTest, RoutesByMethodAndDecodedSegments) {
  EXPECT_THAT(ask("GET /things/a%2Fb+c%2541?q=x+y%26&n=3"), HasSubstr("[a/b+c%41|x y&|3]"));
  EXPECT_THAT(ask("GET /things/all"), HasSubstr("[ 1]"));
  EXPECT_THAT(ask("HEAD /things/a"),
              AllOf(Answers(200), HasSubstr("Content-Length: 6"), testing::EndsWith("\r\n\r\n")));
  for (const char* line : {"GET /things/a/b", "GET /things/", "GET /nothing"})
    EXPECT_THAT(ask(line), Answers(404));
  EXPECT_THAT(ask("PUT /things/a"), AllOf(Answers(405), HasSubstr("Allow: GET, HEAD\r\n")));
  for (const char* end : {"?other=1", "?n=10", "?n=1x", "?n", "?q=1&q=2", "%00", "%ff", "?q=%0a"})
    EXPECT_THAT(ask(std::string("GET /things/a") + end), Answers(400)) << end;
  EXPECT_THAT(server->metrics_page(), HasSubstr("berth_http_requests_total{status=\"404\"} 3\n"));
}

TEST_F(HttpServerTest, TurnsExceptionsIntoStatusesAndKeepsABugsDetailsForTheLog) {
  EXPECT_THAT(ask("GET /fail/input"), AllOf(Answers(400), HasSubstr(R"({"error":"bad \"input\""})")));
  EXPECT_THAT(ask("GET /fail/blocked"), Answers(409));
  EXPECT_THAT(ask("GET /fail/remote"), Answers(502));
  EXPECT_THAT(ask("GET /fail/storage"), Answers(503));
  EXPECT_THAT(ask("GET /fail/gone"), Answers(410));
  EXPECT_THAT(ask("GET /fail/bug"), AllOf(Answers(500), Not(HasSubstr("private"))));
  EXPECT_THAT(log, HasSubstr("a private detail"));
}

TEST_F(HttpServerTest, ASlowHandlerHoldsUpNoOther) {
  auto slow = std::async(std::launch::async, [this] { return ask("GET /slow"); });
  entered.get_future().wait();
  EXPECT_THAT(ask("GET /things/a"), Answers(200));
  released.set_value();
  EXPECT_THAT(slow.get(), Answers(200));
}

TEST_F(HttpServerTest, AChangeNeedsAnOperatorsTokenAndAWrongOneIsNeverIgnored) {
  EXPECT_THAT(ask("POST /change"), AllOf(Answers(401), HasSubstr("WWW-Authenticate: Bearer")));
  EXPECT_THAT(ask("POST /change", bearer("vera", TokenRole::kViewer)), Answers(403));
  EXPECT_THAT(ask("POST /change", bearer("otto") + json, "[1, 2]"), HasSubstr("[otto 3]"));
  EXPECT_THAT(ask("GET /", "Authorization: Bearer berth_0\r\n"), Answers(401));
  EXPECT_THAT(ask("GET /", "Authorization: Basic YTpi\r\n"), Answers(401));
}

TEST_F(HttpServerTest, ThroughAProxyReadingNeedsATokenToo) {
  EXPECT_THAT(ask("GET /things/a", "X-Forwarded-For: 192.0.2.1\r\n"), Answers(401));
  settings.behind_tls_proxy = true;
  server->reload(settings);
  EXPECT_THAT(ask("GET /things/a"), Answers(401));
  EXPECT_THAT(ask("GET /"), Answers(200));
  EXPECT_THAT(ask("GET /things/a", bearer("vera", TokenRole::kViewer)), Answers(200));
}

TEST_F(HttpServerTest, TokensAreStoredHashedAuditedAndSoonRevoked) {
  const std::string header = bearer("otto");
  EXPECT_THAT(dir.read("berth.db") + dir.read("berth.db-wal"),
              AllOf(HasSubstr("otto"), Not(HasSubstr(header.substr(header.find('_') + 1, 32)))));
  EXPECT_THAT([&] { bearer("otto"); }, refuses("there is a token of that name"));
  EXPECT_THAT([&] { bearer("Auto"); }, refuses("Berth itself"));
  EXPECT_THAT([&] { bearer("root@pve1"); }, refuses("letters, digits"));
  EXPECT_THAT(ask("POST /change", header), Answers(200));
  revoke_token(database, "otto", "root@test", 2);
  EXPECT_THAT(ask_until(401, "POST /change", header), Answers(401));
  EXPECT_THAT(audit_trail(database, 9),
              ElementsAre(Field(&AuditEntry::deed, testing::Eq("revoke token")),
                          Field(&AuditEntry::detail, testing::Eq("otto (operator)"))));
}

TEST_F(HttpServerTest, KnownTokensOutlastTheRecords) {
  const std::string header = bearer("otto");
  ASSERT_THAT(ask("GET /", header), Answers(200));
  database.run("DROP TABLE tokens");
  EXPECT_THAT(ask("GET /", "Authorization: Bearer another\r\n"), Answers(401));
  EXPECT_THAT(ask("GET /things/all", header), HasSubstr("[otto 1]"));
  EXPECT_THAT(log, HasSubstr("The tokens cannot be read"));
}

TEST_F(HttpServerTest, OnlyItsOwnNamesAndPagesMayUseIt) {
  for (const char* host : {"127.0.0.1:8470", "[::1]:8470", "[::1]", "LocalHost."})
    EXPECT_THAT(ask("GET /", fmt::format("Host: {}\r\n", host)), Answers(200)) << host;
  for (const char* host : {"berth.example", "127.0.0.1.example:80", "localhost:80@a.example"})
    EXPECT_THAT(ask("GET /", fmt::format("Host: {}\r\n", host)), Answers(403)) << host;
  settings.names = {"berth.example"};
  server->reload(settings);
  EXPECT_THAT(ask("GET /", "Host: berth.example:443\r\n"), Answers(200));

  const std::string token = bearer("otto");
  EXPECT_THAT(ask("POST /change", token + "Origin: http://localhost:1\r\nSec-Fetch-Site: same-origin\r\n"),
              Answers(200));
  for (const char* mark : {"Origin: http://a.example", "Origin: http://localhost:2", "Origin: null",
                           "Sec-Fetch-Site: cross-site", "Sec-Fetch-Site: same-site"})
    EXPECT_THAT(ask("POST /change", token + mark + "\r\n"),
                AllOf(Answers(403), Not(HasSubstr("Access-Control"))))
        << mark;
  EXPECT_THAT(ask("POST /change", token + "Content-Type: text/plain\r\n", "{}"), Answers(415));
  const std::string link = "Sec-Fetch-Site: cross-site\r\nSec-Fetch-Mode: navigate\r\n";
  EXPECT_THAT(ask("GET /things/a", link), Answers(403));
  EXPECT_THAT(ask("GET /", link),
              AllOf(Answers(200), HasSubstr("default-src 'self'"), HasSubstr("frame-ancestors 'none'"),
                    HasSubstr("nosniff"), HasSubstr("no-store")));
}

TEST_F(HttpServerTest, RefusesWhatIsTooLargeOrTooDeep) {
  settings.limits.body_bytes = 1024;
  server->reload(settings);
  const std::string headers = bearer("otto") + json;
  EXPECT_THAT(ask("POST /change", headers, "{}" + std::string(1022, ' ')), Answers(200));
  EXPECT_THAT(ask("POST /change", headers, std::string(33, '[') + std::string(33, ']')),
              AllOf(Answers(400), HasSubstr("32 levels")));
  EXPECT_THAT(ask("POST /change", headers, std::string("{}\0x", 4)), Answers(400));
  EXPECT_THAT(ask("GET /", "Cookie: " + std::string(16'000, 'a') + "\r\n"), Answers(200));
  EXPECT_THAT(ask("GET /", "Cookie: " + std::string(17'000, 'a') + "\r\n"), Answers(431));
  const auto answer_to = [&](const std::string& rest) {
    const Client client(server->address().port);
    client.write("POST /change HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n" + headers + rest);
    return client.read_to_end();
  };
  EXPECT_THAT(answer_to("Content-Length: 1025\r\n\r\n"), Answers(413));
  const std::string chunked = "Transfer-Encoding: chunked\r\n\r\n";
  EXPECT_THAT(answer_to(chunked + "1\r\n{\r\n1\r\n}\r\n0\r\n\r\n"), Answers(200));
  EXPECT_THAT(answer_to(chunked + "401\r\n" + std::string(0x401, ' ') + "\r\n0\r\n\r\n"), Answers(413));
}

TEST_F(HttpServerTest, ClientsThatTrickleAreCutAndTheirConnectionsFreed) {
  settings.limits.connections_per_address = 2;
  settings.limits.request_ms = 500;
  server->reload(settings);
  const Client silent(server->address().port);
  const Client trickling(server->address().port);
  EXPECT_EQ(ask("GET /"), "");
  trickling.write("GET / HTTP/1.1\r\nCookie: ");
  int letters = 0;
  for (; letters < 200 && trickling.write("a"); ++letters) sleep_for(50);
  EXPECT_LT(letters, 200);
  EXPECT_EQ(silent.read_to_end(), "");
  EXPECT_THAT(ask_until(200, "GET /"), Answers(200));
}

TEST_F(HttpServerTest, RatesAreKeptApartAndWrongTokensLockOutNoRightOne) {
  settings.limits.address_rate = 1;
  settings.limits.token_rate = 1;
  server->reload(settings);
  const std::string first = bearer("first");
  const std::string second = bearer("second");
  for (const std::string& headers : {first, std::string("Authorization: Bearer wrong\r\n"), std::string()}) {
    std::string answer = ask("GET /", headers);
    EXPECT_THAT(answer, Not(Answers(429)));
    for (int tries = 0; tries < 20 && !testing::Value(answer, Answers(429)); ++tries)
      answer = ask("GET /", headers);
    EXPECT_THAT(answer, AllOf(Answers(429), HasSubstr("Retry-After")));
  }
  EXPECT_THAT(ask("GET /", second), Answers(200));
}

TEST_F(HttpServerTest, AReloadThatNeedsARestartChangesNothing) {
  settings.names = {"berth.example"};
  settings.address.host = "::1";
  EXPECT_THAT([&] { server->reload(settings); }, refuses("needs a restart"));
  EXPECT_THAT(ask("GET /", "Host: berth.example\r\n"), Answers(403));
}

TEST(SharedRecords, NobodyQueuesBehindASilentServerAndItIsUsedAgainOnceItAnswers) {
  const TempDir dir;
  SharedRecords records({.file = dir.path() / "berth.db"}, 100);
  const auto read = [](Database& database) { return database.integer("SELECT 1"); };
  std::promise<void> asked;
  std::promise<void> given_up;
  auto stuck = std::async(std::launch::async, [&] {
    records.insist([&](Database&) {
      asked.set_value();
      given_up.get_future().wait();
      throw StorageError("the server", "is silent");
    });
  });
  asked.get_future().wait();
  EXPECT_THROW(records.use(read), StorageError);
  given_up.set_value();
  EXPECT_THROW(stuck.get(), StorageError);

  // While the next try is under way, the last failure is the answer.
  records.insist([&](Database&) {
    EXPECT_THAT([&] { records.use(read); }, testing::ThrowsMessage<StorageError>(HasSubstr("is silent")));
  });
  EXPECT_EQ(records.use(read), 1);
}

TEST(RateLimiter, RefillsWithTimeAndHasNewcomersShareABucketWhenFull) {
  const RateLimiter::Rate rate{std::chrono::seconds(10), 1};
  const auto now = RateLimiter::Clock::now();
  RateLimiter limiter;
  for (std::size_t key = 0; key < RateLimiter::kMostKeys; ++key)
    ASSERT_TRUE(limiter.admit(std::to_string(key), rate, now));
  EXPECT_FALSE(limiter.admit("0", rate, now));
  EXPECT_TRUE(limiter.admit("a", rate, now));
  EXPECT_FALSE(limiter.admit("b", rate, now));
  for (const char* key : {"0", "a", "b"}) EXPECT_TRUE(limiter.admit(key, rate, now + rate.every));
}

TEST(ListenerSettings, OffLoopbackNeedsTlsOrAProxyThatGivesIt) {
  const auto read = [](const char* toml) {
    const JsonDocument document = parse_toml(toml, "berth.toml");
    return read_listener_settings(JsonObject(JsonValue(document), listener_keys()), {});
  };
  EXPECT_EQ(read("").address.text(), "127.0.0.1:8470");
  EXPECT_TRUE(read("listen = '[::1]:1'").is_private());
  EXPECT_THAT([&] { read("listen = '0.0.0.0:8470'"); }, refuses("berth.toml:1", "in the clear"));
  EXPECT_FALSE(read("listen = '0.0.0.0:8470'\nbehind_tls_proxy = true").is_private());
  EXPECT_THAT([&] { read("tls_key = 'key.pem'"); }, refuses("give both"));
  EXPECT_THAT([&] { read("names = ['https://a']"); }, refuses("DNS name"));
  EXPECT_THAT([&] { read("token_rate = 0"); }, refuses("token_rate"));
}

}  // namespace
}  // namespace berth::serve
