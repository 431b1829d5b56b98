// Each trains a challenger on the older history, and tries it against the champion on the newer. They write
// nothing, and the same records give the same result.
#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "app/serve/learning/lives.h"
#include "store/model_shelf.h"

namespace berth::serve {

struct Challenge {
  Database& records;
  const std::string& cluster;
  const Snapshot& snapshot;
  Millis now = 0;
  std::optional<StoredModel> champion;  // Absent for what is built in.
  std::stop_token stop;                 // Once it is set, the result is of no use.

  ModelShelf shelf() const { return {records, cluster}; }
  std::string champion_name(std::string_view built_in) const {
    return champion ? champion->label() : std::string(built_in);
  }
  // Where the trial's data begins: a third of the record before now, at most `longest`, and after all that
  // the champion learned from.
  Millis trial_begin(Millis record_begin, Millis longest) const {
    return std::max(now - std::min((now - record_begin) / 3, longest),
                    champion ? champion->learned_until : -kNever);
  }
};

struct Contender {
  std::string summary;
  Millis learned_until = 0;
  std::vector<double> parameters;
  Evidence evidence;
};

struct ChallengeResult {
  std::optional<Contender> contender;
  std::string excuse;  // Why there is none, as a sentence.
};

ChallengeResult challenge_lifetimes(const Challenge& challenge, const Lives& lives);
ChallengeResult challenge_forecaster(const Challenge& challenge);
ChallengeResult challenge_weights(const Challenge& challenge, const Lives& lives);

// What is used while no model of the kind is adopted.
std::string_view built_in_name(ModelKind kind);

}  // namespace berth::serve
