// Saves or restores a policy's memory. A policy lists its fields once, and that list serves both ways.
#pragma once

#include <bit>
#include <cstdint>
#include <map>
#include <numeric>
#include <string>
#include <type_traits>
#include <vector>

#include "base/error.h"

namespace berth {

struct SavedState {
  static constexpr std::uint32_t kVersion = 1;

  std::uint32_t version = kVersion;
  std::map<std::string, std::vector<std::int64_t>> fields;
};

class StateArchive {
 public:
  static StateArchive saving_to(SavedState& state) { return {&state, state}; }
  static StateArchive restoring_from(const SavedState& state) {
    if (state.version != SavedState::kVersion) throw InputError("saved policy state", "unknown version");
    return {nullptr, state};
  }

  template <typename Value>
  void list(const std::string& name, std::vector<Value>& values) {
    if (target_ != nullptr) {
      std::vector<std::int64_t>& words = target_->fields[name] = {};
      for (const Value value : values) words.push_back(convert<std::int64_t>(value));
      return;
    }
    const auto found = source_.fields.find(name);
    if (found == source_.fields.end()) throw InputError("saved policy state", "no field " + name);
    values.clear();
    for (const std::int64_t word : found->second) values.push_back(convert<Value>(word));
  }

  template <typename Value>
  void lists(const std::string& name, std::vector<std::vector<Value>>& lists) {
    std::vector<std::size_t> lengths;
    std::vector<Value> joined;
    for (const std::vector<Value>& values : lists) {
      lengths.push_back(values.size());
      joined.insert(joined.end(), values.begin(), values.end());
    }
    list(name + ".lengths", lengths);
    list(name, joined);
    if (std::reduce(lengths.begin(), lengths.end()) != joined.size())
      throw InputError("saved policy state", "the lengths do not match " + name);
    lists.clear();
    auto next = joined.begin();
    for (const std::size_t length : lengths) {
      lists.emplace_back(next, next + static_cast<std::ptrdiff_t>(length));
      next += static_cast<std::ptrdiff_t>(length);
    }
  }

  // One member of each row.
  template <typename Row, typename Value>
  void column(const std::string& name, std::vector<Row>& rows, Value Row::* member) {
    std::vector<Value> values;
    values.reserve(rows.size());
    for (const Row& row : rows) values.push_back(row.*member);
    list(name, values);
    rows.resize(values.size());
    for (std::size_t index = 0; index < rows.size(); ++index) rows[index].*member = values[index];
  }

  template <typename Value>
  void field(const std::string& name, Value& value) {
    std::vector<Value> one{value};
    list(name, one);
    value = one.at(0);
  }

 private:
  StateArchive(SavedState* target, const SavedState& source) : target_(target), source_(source) {}

  template <typename Value>
  using WordOf = std::conditional_t<sizeof(Value) == sizeof(std::uint32_t), std::uint32_t, std::uint64_t>;

  template <typename To, typename From>
  static To convert(From value) {
    // An id, or another small struct, goes as its bytes.
    if constexpr (std::is_class_v<To>) {
      return std::bit_cast<To>(static_cast<WordOf<To>>(value));
    } else if constexpr (std::is_class_v<From>) {
      return static_cast<To>(std::bit_cast<WordOf<From>>(value));
    } else if constexpr (std::is_floating_point_v<To>) {
      return static_cast<To>(std::bit_cast<double>(value));
    } else if constexpr (std::is_floating_point_v<From>) {
      return std::bit_cast<To>(static_cast<double>(value));
    } else {
      return static_cast<To>(value);
    }
  }

  SavedState* target_;
  const SavedState& source_;
};

}  // namespace berth
