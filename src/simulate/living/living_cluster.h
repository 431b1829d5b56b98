// A simulated cluster with a life of its own, which can go on for ever in the same memory. It catches up with
// its clock whenever it is asked anything. Unlike a real cluster's connections, any thread may use it.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>

#include "simulate/living/mishaps.h"

namespace berth {

class LivingCluster : public Inventory,
                      public Migrations,
                      public Maintenance,
                      public Power,
                      public LoadHistory,
                      public Lifetimes,
                      public std::enable_shared_from_this<LivingCluster> {
 public:
  // What has really happened since the start, whoever was looking.
  struct Tally {
    std::int64_t requests = 0;
    std::int64_t turned_away = 0;
    std::int64_t moves = 0;  // That were asked for.
    std::int64_t switched_on = 0;
    std::int64_t switched_off = 0;
    Millis broken_rule_ms = 0;  // Summed over the VMs that are out of place.
  };

  LivingCluster(const SiteSettings& site, std::function<Millis()> clock);

  // It must be owned by a shared pointer.
  Cluster parts();

  // False if no host or rule lends itself to it now.
  bool cause(Mishap mishap);
  void hold_off_mishaps_until(Millis time);
  Tally tally();

  Snapshot snapshot(Look look, std::vector<std::string>& warnings) override;
  std::vector<Diagnosis> diagnose() override;

  std::string start(const Move& move) override;
  MoveStatus poll(const Move& move) override;
  bool abort(const Move& move) override;

  void close(const std::string& host) override;
  void open(const std::string& host) override;

  bool manages(const std::string& host) const override { return cluster_.manages(host); }
  void switch_on(const std::string& host) override;
  void switch_off(const std::string& host) override;
  std::optional<bool> is_on(const std::string& host) override;
  Reading read(const std::string& host) override;

  std::map<std::string, std::vector<LoadSample>> load(const Snapshot& snapshot, Millis from, Millis to,
                                                      Millis step_ms) override;
  Deletions deletions(Millis since) override;

 private:
  // Takes the lock, and brings the cluster to the clock's time.
  std::unique_lock<std::mutex> caught_up();

  std::function<Millis()> clock_;
  std::mutex mutex_;
  SimulatedCluster cluster_;
  Population population_;
  Mishaps mishaps_;
  Tally tally_;
};

}  // namespace berth
