// Dense, typed ids, and a vector that only its own kind of id can index.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

namespace berth {

// A position in a list. The default names nothing, tests false and sorts last.
template <typename Tag>
class Id {
 public:
  constexpr Id() = default;
  constexpr explicit Id(std::size_t index) : index_(static_cast<std::uint32_t>(index)) {}

  constexpr std::uint32_t index() const { return index_; }
  constexpr explicit operator bool() const { return index_ != kNone; }
  constexpr auto operator<=>(const Id&) const = default;

 private:
  static constexpr std::uint32_t kNone = std::numeric_limits<std::uint32_t>::max();
  std::uint32_t index_ = kNone;
};

using HostId = Id<struct HostTag>;
using VmId = Id<struct VmTag>;

// The ids from zero up to a count, for range-based loops.
template <typename IdType>
class IdRange {
 public:
  struct Iterator {
    std::size_t index;
    IdType operator*() const { return IdType(index); }
    void operator++() { ++index; }
    bool operator==(const Iterator&) const = default;
  };

  explicit IdRange(std::size_t count) : count_(count) {}
  Iterator begin() const { return {0}; }
  Iterator end() const { return {count_}; }

 private:
  std::size_t count_;
};

template <typename IdType, typename Value>
class IdVector : public std::vector<Value> {
  using Base = std::vector<Value>;

 public:
  using Base::Base;

  typename Base::reference operator[](IdType id) { return Base::operator[](id.index()); }
  typename Base::const_reference operator[](IdType id) const { return Base::operator[](id.index()); }

  IdRange<IdType> ids() const { return IdRange<IdType>(this->size()); }

  IdType add(Value value) {
    this->push_back(std::move(value));
    return IdType(this->size() - 1);
  }

  // The element for `id`, after adding default ones up to it.
  typename Base::reference grow_to(IdType id) {
    if (id.index() >= this->size()) this->resize(id.index() + std::size_t{1});
    return (*this)[id];
  }
};

}  // namespace berth
