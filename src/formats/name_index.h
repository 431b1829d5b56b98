// Numbers distinct names from zero, in the order first seen.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace berth {

// A flat hash table: std::unordered_map's allocation per name would dominate reading a large trace.
class NameIndex {
 public:
  struct Entry {
    std::uint32_t number;
    bool is_new;
  };

  Entry add(std::string_view name);
  std::optional<std::uint32_t> find(std::string_view name) const;

  std::size_t size() const { return starts_.size() - 1; }
  std::string_view name(std::uint32_t number) const {
    return std::string_view(letters_).substr(starts_[number], starts_[number + 1] - starts_[number]);
  }

 private:
  struct Slot {
    std::uint32_t hash = 0;  // Zero in a free slot.
    std::uint32_t number = 0;
  };

  // The slot that holds `name`, or the free one where it belongs.
  std::size_t slot_for(std::string_view name, std::uint32_t hash) const;
  void grow();

  std::string letters_;
  std::vector<std::size_t> starts_{0};
  std::vector<Slot> slots_ = std::vector<Slot>(16);  // A power of two.
};

}  // namespace berth
