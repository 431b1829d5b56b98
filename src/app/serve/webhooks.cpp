#include "app/serve/webhooks.h"

#include <fmt/core.h>

#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

#include "base/remote_error.h"
#include "formats/json/document.h"
#include "formats/values.h"

namespace berth::serve {
namespace {

constexpr std::size_t kLongestQueue = 1000;
// The waits between them double from a second, so a receiver may be away for four minutes.
constexpr int kTries = 9;

// `text` is what chat services show. They take <...> for mentions and links, which a VM's name must not make.
std::string message_body(const Alert& alert, bool began) {
  std::string line;
  for (const char letter :
       fmt::format("Berth, {}: {}: {}", alert.cluster.empty() ? "services" : alert.cluster,
                   began ? alert.severity_name() : "resolved", alert.text))
    line += letter == '<'   ? "&lt;"
            : letter == '>' ? "&gt;"
            : letter == '&' ? "&amp;"
                            : std::string(1, letter);
  return fmt::format(
      R"({{"version":1,"status":"{}","text":{},"alert":{{"cluster":{},"kind":{},"subject":{},"severity":"{}",)"
      R"("text":{},"since":"{}"}}}})",
      began ? "firing" : "resolved", json_quoted(line),
      alert.cluster.empty() ? "null" : json_quoted(alert.cluster), json_quoted(alert.kind),
      json_quoted(alert.subject), alert.severity_name(), json_quoted(alert.text),
      iso_second_text(alert.since));
}

}  // namespace

class Webhooks::Courier {
 public:
  Courier(WebhookSettings settings, std::function<void(const std::string&)> log)
      : settings_(std::move(settings)),
        log_(std::move(log)),
        client_(settings_.http),
        thread_([this](const std::stop_token& stop) { deliver_all(stop); }) {}

  void take(const Alert& alert, bool began) {
    if (alert.severity < settings_.least) return;
    const std::scoped_lock lock(mutex_);
    if (queue_.size() == kLongestQueue) queue_.pop_front();
    queue_.push_back(message_body(alert, began));
    arrived_.notify_one();
  }

 private:
  struct Failure {
    std::string cause;  // Never with the address.
    bool may_pass = true;
  };

  std::optional<Failure> post(const std::string& body) {
    HttpRequest request{.method = "POST",
                        .url = settings_.url,
                        .headers = {{"Content-Type", "application/json"}},
                        .body = body};
    if (settings_.token) request.headers.emplace_back("Authorization", "Bearer " + *settings_.token);
    try {
      const HttpReply reply = client_.send(request);
      if (reply.ok()) return std::nullopt;
      return Failure{fmt::format("it answered {}", reply.status), reply.status >= 500 || reply.status == 429};
    } catch (const UntrustedCertificate&) {
      return Failure{"its certificate is not trusted", false};
    } catch (const std::exception&) {
      return Failure{"it cannot be reached"};
    }
  }

  void deliver_all(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (arrived_.wait(lock, stop, [this] { return !queue_.empty(); }) && !stop.stop_requested()) {
      const std::string body = std::move(queue_.front());
      queue_.pop_front();
      for (int tries = 1; !stop.stop_requested(); ++tries) {
        lock.unlock();
        const std::optional<Failure> failure = post(body);
        lock.lock();
        if (!failure) break;
        const bool gives_up = !failure->may_pass || tries == kTries;
        if (gives_up || tries == 1)
          log_(failure->cause + (gives_up ? ", so an alert is dropped" : "; trying again"));
        if (gives_up) break;
        arrived_.wait_for(lock, stop, std::chrono::seconds(1 << (tries - 1)), [] { return false; });
      }
    }
  }

  WebhookSettings settings_;
  std::function<void(const std::string&)> log_;
  HttpClient client_;
  std::mutex mutex_;
  std::condition_variable_any arrived_;
  std::deque<std::string> queue_;
  std::jthread thread_;
};

Webhooks::Webhooks(const std::vector<WebhookSettings>& webhooks,
                   const std::function<void(const std::string&)>& log) {
  for (const WebhookSettings& webhook : webhooks) {
    couriers_.push_back(
        std::make_unique<Courier>(webhook, [log, number = couriers_.size() + 1](const std::string& text) {
          log(fmt::format("webhook {}: {}", number, text));
        }));
  }
}

Webhooks::~Webhooks() = default;

void Webhooks::announce(const Alert& alert, bool began) {
  for (const auto& courier : couriers_) courier->take(alert, began);
}

}  // namespace berth::serve
