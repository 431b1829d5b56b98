#include "store/replicas.h"

#include "store/notices.h"

namespace berth {

std::int64_t send_heartbeat(Database& records, const std::string& replica, const std::string& url,
                            Millis now) {
  constexpr Millis kLongestSilence = 5 * kHeartbeatEvery;
  std::int64_t living = 1;
  records.transaction([&] {
    records.run("DELETE FROM replicas WHERE replica = ? OR seen < ?", {replica, now - kLongestSilence});
    living += records.integer("SELECT count(*) FROM replicas").value_or(0);
    records.run("INSERT INTO replicas VALUES (?, ?, ?)", {replica, url, now});
  });
  return living;
}

void withdraw_replica(Database& records, const std::string& replica) {
  records.run("DELETE FROM replicas WHERE replica = ?", {replica});
}

void note_owner(Database& records, const std::string& cluster, const std::string& replica) {
  post_notice(records, cluster, "owner", {.text = replica});
}

std::string owner_url(Database& records, const std::string& cluster) {
  std::string url;
  records.run("SELECT url FROM replicas WHERE replica = ?",
              {read_notice(records, cluster, "owner").value_or(Notice()).text},
              [&url](const Database::Row& row) { url = row.text(0); });
  return url;
}

}  // namespace berth
