#include "store/postgres_session.h"

#include <fmt/core.h>
#include <libpq-fe.h>
#include <poll.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <chrono>
#include <cmath>
#include <vector>

#include "base/random.h"
#include "store/postgres_text.h"

namespace berth {
namespace {

using Result = std::unique_ptr<PGresult, decltype(&PQclear)>;

// From pg_type. The server infers the type of a NULL.
constexpr Oid kInferred = 0;
constexpr Oid kBoolean = 16;
constexpr Oid kBigint = 20;
constexpr Oid kText = 25;
constexpr Oid kDouble = 701;

// The first with idle_session_timeout, on which leases rest.
constexpr int kOldestServer = 14'00'00;

std::string first_line(const char* message) {
  const std::string_view text = message == nullptr ? "" : message;
  return std::string(text.substr(0, text.find('\n')));
}

// libpq quotes a string that it cannot parse, and takes the rest of an unescaped password for a host or a
// database, which its messages name.
void check_address(const std::string& address) {
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> options(
      PQconninfoParse(address.c_str(), nullptr), PQconninfoFree);
  bool sound = options != nullptr;
  for (const PQconninfoOption* option = options.get(); sound && option->keyword != nullptr; ++option) {
    const std::string_view key = option->keyword;
    if (option->val != nullptr && (key == "host" || key == "port" || key == "dbname"))
      sound = std::string_view(option->val).find('@') == std::string_view::npos;
  }
  if (sound) return;
  throw StorageError("[database]",
                     "its url is not like postgresql://USER:PASSWORD@HOST/DATABASE, with any sign in the "
                     "password percent-encoded, nor like host=HOST dbname=DATABASE");
}

PGconn* connect(const std::string& address) {
  check_address(address);
  // The address may override what comes before it.
  const auto settings = std::to_array<std::array<const char*, 2>>({{"connect_timeout", "5"},
                                                                   {"tcp_user_timeout", "5000"},
                                                                   {"keepalives_idle", "2"},
                                                                   {"keepalives_interval", "1"},
                                                                   {"target_session_attrs", "read-write"},
                                                                   {"fallback_application_name", "berth"},
                                                                   {"dbname", address.c_str()},
                                                                   {"client_encoding", "UTF8"},
                                                                   {nullptr, nullptr}});
  std::vector<const char*> keys;
  std::vector<const char*> values;
  for (const auto& [key, value] : settings) {
    keys.push_back(key);
    values.push_back(value);
  }
  return PQconnectdbParams(keys.data(), values.data(), 1);
}

class PostgresRow : public Database::Row {
 public:
  PostgresRow(const PGresult* result, int row) : result_(result), row_(row) {}

  bool is_null(int column) const override { return PQgetisnull(result_, row_, column) != 0; }

  // A sum or a mean is a numeric, which may have a fraction.
  std::int64_t integer(int column) const override {
    const std::string_view text = cell(column);
    std::int64_t value = 0;
    if (std::from_chars(text.begin(), text.end(), value).ptr == text.end()) return value;
    constexpr double kLargest = 9e18;
    const double number = real(column);
    return std::isnan(number) ? 0 : static_cast<std::int64_t>(std::clamp(number, -kLargest, kLargest));
  }

  double real(int column) const override {
    const std::string_view text = cell(column);
    double value = 0;
    std::from_chars(text.begin(), text.end(), value);
    return value;
  }

  std::string text(int column) const override { return restored_text(cell(column)); }

 private:
  std::string_view cell(int column) const {
    if (is_null(column)) return "";
    const std::string_view text = PQgetvalue(result_, row_, column);
    if (PQftype(result_, column) != kBoolean) return text;
    return text == "t" ? "1" : "0";
  }

  const PGresult* result_;
  int row_;
};

struct Parameter {
  Oid type = kInferred;
  std::string text;
};

Parameter parameter_for(const Database::Value& value) {
  if (const auto* integer = std::get_if<std::int64_t>(&value)) return {kBigint, std::to_string(*integer)};
  if (const auto* text = std::get_if<std::string_view>(&value)) return {kText, storable_text(*text)};
  // SQLite stores NaN as NULL.
  const auto* real = std::get_if<double>(&value);
  return real == nullptr || std::isnan(*real) ? Parameter() : Parameter{kDouble, fmt::format("{}", *real)};
}

bool has_failed(const PGresult* result) { return PQresultStatus(result) == PGRES_FATAL_ERROR; }

// An error's detail quotes values, as does the message itself for the class 22.
[[noreturn]] void throw_failure(const PGresult* result) {
  const std::string code = first_line(PQresultErrorField(result, PG_DIAG_SQLSTATE));
  if (code.empty()) throw StorageError(kPostgresName, first_line(PQresultErrorMessage(result)));
  if (code.starts_with("22"))
    throw StorageError(kPostgresName, fmt::format("a value is not of the kind needed (SQLSTATE {})", code));
  const std::string message = first_line(PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY));
  if (code == "55P03") throw LockTimeout(kPostgresName, message);
  throw StorageError(kPostgresName, message);
}

}  // namespace

PostgresSession::PostgresSession(const std::string& address, Millis patience_ms)
    : handle_(connect(address), PQfinish), patience_ms_(patience_ms) {
  if (PQstatus(handle()) != CONNECTION_OK || PQsetnonblocking(handle(), 1) != 0) lose_to_libpq();
  PQsetNoticeProcessor(handle(), [](void* /*unused*/, const char* /*notice*/) {}, nullptr);
  if (PQserverVersion(handle()) < kOldestServer) lose("Berth needs version 14 or later");
  const std::string encoding = first_line(PQparameterStatus(handle(), "server_encoding"));
  if (encoding != "UTF8" && encoding != "SQL_ASCII")
    lose(fmt::format("the database is in {}, and Berth needs UTF8", encoding));
  // So that the server too gives up on a silent network, and frees the connection's locks.
  run_script("SET tcp_user_timeout = '6s'; SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 2");
}

std::int64_t PostgresSession::run(const std::string& sql, Database::Values values,
                                  const Engine::OnRow& on_row) {
  std::vector<Parameter> parameters;
  for (const Database::Value& value : values) parameters.push_back(parameter_for(value));
  std::vector<Oid> types;
  std::vector<const char*> texts;
  for (const Parameter& parameter : parameters) {
    types.push_back(parameter.type);
    texts.push_back(parameter.type == kInferred ? nullptr : parameter.text.c_str());
  }
  if (PQsendQueryParams(handle(), sql.c_str(), static_cast<int>(types.size()), types.data(), texts.data(),
                        nullptr, nullptr, 0) == 0)
    lose_to_libpq();
  return collect(on_row);
}

void PostgresSession::run_script(const std::string& sql) {
  if (PQsendQuery(handle(), sql.c_str()) == 0) lose_to_libpq();
  collect({});
}

std::int64_t PostgresSession::collect(const Engine::OnRow& on_row) {
  for (int left = PQflush(handle()); left != 0; left = PQflush(handle())) {
    if (left < 0) lose_to_libpq();
    await_socket(true);
  }
  Result kept(nullptr, PQclear);  // The first failure, or else the last result.
  while (true) {
    while (PQisBusy(handle()) != 0) await_socket(false);
    Result next(PQgetResult(handle()), PQclear);
    if (!next) break;
    if (!kept || !has_failed(kept.get())) kept = std::move(next);
    // The server says why it hangs up, which libpq's own message would not.
    if (first_line(PQresultErrorField(kept.get(), PG_DIAG_SEVERITY_NONLOCALIZED)) == "FATAL")
      lose(first_line(PQresultErrorField(kept.get(), PG_DIAG_MESSAGE_PRIMARY)));
  }
  if (has_failed(kept.get())) throw_failure(kept.get());
  for (int row = 0; on_row && row < PQntuples(kept.get()); ++row) on_row(PostgresRow(kept.get(), row));
  const std::string_view count = PQcmdTuples(kept.get());
  std::int64_t rows = 0;
  std::from_chars(count.begin(), count.end(), rows);
  return rows;
}

void PostgresSession::await_socket(bool for_writing) {
  using Clock = std::chrono::steady_clock;
  const auto deadline = Clock::now() + std::chrono::milliseconds(patience_ms_);
  pollfd watched{.fd = PQsocket(handle()), .events = POLLIN};
  if (for_writing) watched.events |= POLLOUT;
  if (watched.fd < 0) lose_to_libpq();
  int ready = 0;
  do {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
    ready = poll(&watched, 1, static_cast<int>(std::max<Millis>(left, 0)));
  } while (ready < 0 && errno == EINTR);
  if (ready <= 0) lose("the server has not answered for " + duration_text(patience_ms_));
  if (PQconsumeInput(handle()) == 0) lose_to_libpq();
}

bool PostgresSession::is_open() {
  if (!handle_ || PQstatus(handle()) != CONNECTION_OK) return false;
  // The first read may bring only the server's farewell.
  for (int reads = 0; reads < 2; ++reads) {
    pollfd watched{.fd = PQsocket(handle()), .events = POLLIN};
    if (poll(&watched, 1, 0) <= 0) return true;
    if (PQconsumeInput(handle()) == 0) return false;
  }
  return true;
}

bool PostgresSession::can_commit() const { return PQtransactionStatus(handle_.get()) == PQTRANS_INTRANS; }

pg_conn* PostgresSession::handle() const {
  if (!handle_) throw StorageError(kPostgresName, "the connection has been lost");
  return handle_.get();
}

void PostgresSession::lose(const std::string& cause) {
  handle_.reset();
  throw StorageError(kPostgresName, cause);
}

void PostgresSession::lose_to_libpq() { lose(first_line(PQerrorMessage(handle()))); }

std::int64_t advisory_key(const std::string& schema, std::string_view name) {
  return static_cast<std::int64_t>(Random(0, fmt::format("berth\n{}\n{}", schema, name))() >> 1U);
}

}  // namespace berth
