// Usage: fuzz SEEDS. Runs each target on the files in its folder.
#include <fmt/core.h>

#include <span>

#include "fuzz/target.h"

// A seed's name says whether it is to be refused, so that none goes stale and stops at the first check.
int main(int count, char** words) try {
  namespace fuzz = berth::fuzz;
  berth::ensure(count == 2, "the folder of seeds is given");
  const std::filesystem::path seeds = std::span(words, 2).back();
  fuzz::hide_environment();
  bool passed = true;
  for (const fuzz::Target& target : fuzz::targets()) {
    for (const std::filesystem::path& seed : std::filesystem::directory_iterator(seeds / target.name)) {
      fmt::print(stderr, "{}\n", seed.string());
      const bool is_good = !seed.filename().string().starts_with("bad-");
      if (fuzz::run(target, fuzz::content_of(seed)) == is_good) continue;
      fmt::print(stderr, "  FAILED: it was {}\n", is_good ? "refused" : "accepted");
      passed = false;
    }
  }
  return passed ? 0 : 1;
} catch (const std::exception& error) {
  fmt::print(stderr, "  FAILED: {}\n", error.what());
  return 1;
}
