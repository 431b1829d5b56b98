// What `berth serve --demo` looks after: simulated clusters that live at speed, with no set-up.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include "app/serve/estate.h"

namespace berth::serve {

struct DemoOptions {
  static constexpr std::size_t kLeastHosts = 6;
  static constexpr std::size_t kMostHosts = 10'000;

  std::size_t hosts = 24;  // Of the main cluster.
  double speed = 60;
  std::uint64_t seed = 1;
  // How long the service has run the clusters by itself before the demo begins. By default two days,
  // and not at all for a large cluster.
  std::optional<Millis> warm_up_ms;
  std::optional<Autonomy> autonomy;  // Of every capability. By default it advises.
};

class Demo {
 public:
  // Returns once it has warmed up.
  explicit Demo(DemoOptions options);
  Demo(const Demo&) = delete;
  Demo& operator=(const Demo&) = delete;
  // Removes the records, so it must outlive whatever uses its estate.
  ~Demo();

  Estate estate();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace berth::serve
