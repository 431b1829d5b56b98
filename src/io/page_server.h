// Serves plain text over HTTP, on a thread of its own, for as long as it lives.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct MHD_Daemon;

namespace berth {

struct ListenAddress {
  std::string host;  // Numeric.
  int port = 0;      // Zero takes a free one.

  std::string text() const;
};

// "127.0.0.1:8471" or "[::]:8471". Throws InputError.
ListenAddress parse_listen_address(std::string_view text);

class PageServer {
 public:
  // The page at a path, if there is one.
  using Pages = std::function<std::optional<std::string>(std::string_view)>;

  // Throws an InputError if it cannot listen there.
  PageServer(ListenAddress address, Pages pages);
  PageServer(const PageServer&) = delete;
  PageServer& operator=(const PageServer&) = delete;
  ~PageServer();

  const ListenAddress& address() const { return address_; }

 private:
  ListenAddress address_;
  Pages pages_;
  MHD_Daemon* daemon_ = nullptr;
};

}  // namespace berth
