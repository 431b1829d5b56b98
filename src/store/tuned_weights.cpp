#include "store/tuned_weights.h"

#include <algorithm>

namespace berth {

PackWeights tuned_weights(Database& records, const std::string& cluster) {
  PackWeights weights = usual_weights();
  records.run("SELECT term, weight FROM tuned_weights WHERE cluster = ?", {cluster},
              [&weights](const Database::Row& row) {
                const auto* const term = std::ranges::find(kPackTermNames, row.text(0));
                if (term != kPackTermNames.end())
                  weights.at(term - kPackTermNames.begin()) =
                      std::clamp<std::int64_t>(row.integer(1), 0, kMaxPackWeight);
              });
  return weights;
}

std::optional<Millis> when_weights_were_saved(Database& records, const std::string& cluster) {
  return records.integer("SELECT max(tuned) FROM tuned_weights WHERE cluster = ?", {cluster});
}

void save_weights(Database& records, const std::string& cluster, const PackWeights& weights, Millis now) {
  records.transaction([&] {
    records.run("DELETE FROM tuned_weights WHERE cluster = ?", {cluster});
    for (std::size_t term = 0; term < weights.size(); ++term) {
      records.run("INSERT INTO tuned_weights VALUES (?, ?, ?, ?)",
                  {cluster, kPackTermNames.at(term), weights.at(term), now});
    }
  });
}

}  // namespace berth
