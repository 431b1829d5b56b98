// Seeded randomness. Each use gets its own stream, so that adding a draw for one purpose
// disturbs no other.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace berth {

// Hashes two numbers into one, with the SplitMix64 finaliser.
constexpr std::uint64_t mix(std::uint64_t seed, std::uint64_t value) {
  std::uint64_t bits = seed + (value + 1) * 0x9e3779b97f4a7c15ULL;
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9ULL;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebULL;
  return bits ^ (bits >> 31U);
}

// A counter-based stream: cheap to create, so a stream per VM or per day costs nothing.
// Satisfies UniformRandomBitGenerator. Not for sharing between threads.
class Random {
 public:
  using result_type = std::uint64_t;

  constexpr Random(std::uint64_t seed, std::string_view purpose) : key_(mix(0, seed)) {
    for (const char letter : purpose) key_ = mix(key_, static_cast<unsigned char>(letter));
  }

  // An independent stream for one item, unaffected by draws from this one.
  constexpr Random for_item(std::uint64_t item) const { return Random(mix(~key_, item)); }

  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return ~result_type{0}; }
  constexpr result_type operator()() { return mix(key_, draws_++); }

  // In [0, 1).
  constexpr double uniform() { return static_cast<double>((*this)() >> 11U) * 0x1p-53; }
  constexpr bool chance(double probability) { return uniform() < probability; }
  constexpr std::size_t below(std::size_t count) { return (*this)() % count; }

  // An index, with chances in proportion to `weights`.
  std::size_t pick(std::span<const double> weights);

 private:
  constexpr explicit Random(std::uint64_t key) : key_(key) {}

  std::uint64_t key_;
  std::uint64_t draws_ = 0;
};

}  // namespace berth
