// The entry points that libFuzzer calls. Usage: fuzz --target=NAME [libFuzzer's flags]
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <random>

#include "fuzz/target.h"

namespace {

using namespace std::string_view_literals;

// Random changes seldom spell a value at the edge of what is allowed.
constexpr std::array kEdges{"0"sv,
                            "-0"sv,
                            "-1"sv,
                            "0.0001"sv,
                            "0.9999"sv,
                            "1e-320"sv,
                            "1e-12"sv,
                            "100000"sv,
                            "1000000"sv,
                            "3e8"sv,
                            "4294967296"sv,
                            "1e11"sv,
                            "-1e11"sv,
                            "9007199254740992"sv,
                            "9223372036854775807"sv,
                            "-9223372036854775808"sv,
                            "1e38"sv,
                            "1e100"sv,
                            "1e308"sv,
                            "-1e308"sv,
                            "nan"sv,
                            "null"sv,
                            ""sv,
                            "1,234"sv,
                            "0000"sv,
                            "9999"sv,
                            "24"sv,
                            "60"sv,
                            "\\u0000"sv,
                            "\u00a0"sv,
                            "\ufeff"sv,
                            "%00"sv,
                            "%ff"sv,
                            "Total"sv};

berth::fuzz::Target chosen;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

std::size_t LLVMFuzzerMutate(char* bytes, std::size_t size, std::size_t room);

int LLVMFuzzerInitialize(const int* count, char*** words) {
  const std::vector<std::string_view> given(*words, *words + *count);
  for (const berth::fuzz::Target& target : berth::fuzz::targets()) {
    if (std::ranges::count(given, fmt::format("--target={}", target.name)) > 0) chosen = target;
  }
  berth::ensure(chosen.run != nullptr, "--target names a folder of tests/fuzz/seeds");
  berth::fuzz::hide_environment();
  return 0;
}

int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  berth::fuzz::run(chosen, {bytes, size});
  return 0;
}

// Half of the changes put an edge in place of a number, or of a word in a table or in quotes.
std::size_t LLVMFuzzerCustomMutator(char* bytes, std::size_t size, std::size_t room, unsigned seed) {
  std::mt19937 random(seed);
  if (size == 0 || random() % 2 == 0) return LLVMFuzzerMutate(bytes, size, room);
  const std::string_view letters = random() % 4 == 0 ? "abcdefghijklmnopqrstuvwxyz" : "0123456789.";
  std::string text(bytes, size);
  const std::size_t inside = text.find_first_of(letters, random() % size);
  if (inside == std::string::npos) return LLVMFuzzerMutate(bytes, size, room);
  const std::size_t start = text.find_last_not_of(letters, inside) + 1;
  text.replace(start, text.find_first_not_of(letters, inside) - start, kEdges.at(random() % kEdges.size()));
  return text.copy(bytes, room);
}
}
// NOLINTEND(readability-identifier-naming)
