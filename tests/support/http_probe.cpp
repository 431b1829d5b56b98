// Makes HTTP calls on one client for io/http_test.py, and prints a line about each.
// Usage: http_probe CA_FILE FINGERPRINT TIMEOUT_MS TOKEN [METHOD URL]...
#include <array>
#include <iostream>

#include "io/http.h"

namespace {

void call(berth::HttpClient& client, const berth::HttpRequest& request) {
  constexpr std::array kKinds{"unreachable", "broken", "denied", "refused"};
  try {
    berth::HttpReply reply = client.send(request);
    if (!reply.ok()) throw berth::http_error(request, reply, reply.body);
    std::cout << "ok " << reply.headers["content-type"] << ' ' << reply.body << '\n';
  } catch (const berth::RemoteError& error) {
    std::cout << kKinds.at(static_cast<std::size_t>(error.kind())) << ' ' << error.what() << '\n';
  }
}

}  // namespace

int main(int count, char** words) try {
  const std::vector<std::string> args(words + 1, words + count);
  berth::HttpClient client(
      {.ca_file = args.at(0), .fingerprint = args.at(1), .timeout_ms = std::stol(args.at(2))});
  for (std::size_t word = 4; word < args.size(); word += 2)
    call(client,
         {.method = args[word], .url = args.at(word + 1), .headers = {{"Authorization", args.at(3)}}});
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
