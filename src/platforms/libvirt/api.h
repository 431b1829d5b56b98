// libvirt's C API with owned handles and exceptions. These calls block: make them through a Link.
#pragma once

#include <libvirt/libvirt.h>
#include <libvirt/virterror.h>

#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "base/remote_error.h"
#include "io/clock.h"

namespace berth::libvirt {

class CallError : public std::runtime_error {
 public:
  CallError(RemoteError::Kind kind, const std::string& cause, bool may_be_an_exit = false)
      : runtime_error(cause), kind_(kind), may_be_an_exit_(may_be_an_exit) {}
  RemoteError::Kind kind() const { return kind_; }
  // Whether libvirt says such things of a domain that stops or leaves during the call.
  bool may_be_an_exit() const { return may_be_an_exit_; }

 private:
  RemoteError::Kind kind_;
  bool may_be_an_exit_;
};

// Of this thread's last call.
CallError last_error();

inline int checked(int result) { return result >= 0 ? result : throw last_error(); }
template <typename Value>
Value* checked(Value* result) {
  return result != nullptr ? result : throw last_error();
}

// A domain may stop or leave at any moment. When its QEMU exits, calls fail for a while in which libvirt
// still reports it as active, so no single look tells that from a fault. This repeats `work` through
// that while. `work` must look at the domain afresh, and be safe to repeat.
template <typename Work>
auto outlasting_an_exit(const Work& work) {
  constexpr Millis kPause = 50;
  constexpr std::chrono::seconds kLongestExit(5);
  // By the clock, so that slow failures cannot repeat a request long after its caller has given up.
  const auto deadline = std::chrono::steady_clock::now() + kLongestExit;
  while (true) {
    try {
      return work();
    } catch (const CallError& failure) {
      if (!failure.may_be_an_exit() || std::chrono::steady_clock::now() >= deadline) throw;
    }
    sleep_for(kPause);
  }
}

// Checks and frees a string that libvirt returned.
std::string taken(char* text);

struct Release {
  void operator()(virDomain* domain) const { virDomainFree(domain); }
  void operator()(virDomainSnapshot* snapshot) const { virDomainSnapshotFree(snapshot); }
  void operator()(virInterface* interface) const { virInterfaceFree(interface); }
  void operator()(virNetwork* network) const { virNetworkFree(network); }
  void operator()(virStoragePool* pool) const { virStoragePoolFree(pool); }
  void operator()(virDomainStatsRecordPtr* records) const { virDomainStatsRecordListFree(records); }
};

template <typename Object>
using Owned = std::unique_ptr<Object, Release>;

// Calls one of the virListAll functions.
template <typename Parent, typename Object>
std::vector<Owned<Object>> list_all(int (*list)(Parent*, Object***, unsigned), Parent* parent,
                                    unsigned flags) {
  Object** objects = nullptr;
  const int count = checked(list(parent, &objects, flags));
  std::vector<Owned<Object>> owned(objects, objects + count);
  std::free(static_cast<void*>(objects));
  return owned;
}

// By name or UUID. Null if the host has no such domain.
Owned<virDomain> find_domain(virConnect* connection, const std::string& id);
// The same, but throws a refusal.
Owned<virDomain> domain_at(virConnect* connection, const std::string& id);

std::string uuid_of(virDomain* domain);
bool is_running(virDomain* domain);
bool is_persistent(virDomain* domain);
bool starts_with_host(virDomain* domain);
// What it would next start with, its console's password included. That takes write access.
std::string definition_of(virDomain* domain);
// False also if the host has no such domain.
bool is_running_at(virConnect* connection, const std::string& id);

// Keeps its disks, firmware variables and TPM, which another host's copy may share.
void undefine(virDomain* domain);

// A list of typed parameters, to pass or to be filled.
struct Parameters {
  virTypedParameter* items = nullptr;
  int count = 0;
  int capacity = 0;

  Parameters() = default;
  Parameters(const Parameters&) = delete;
  Parameters& operator=(const Parameters&) = delete;
  ~Parameters() { virTypedParamsFree(items, count); }

  std::span<const virTypedParameter> all() const { return {items, static_cast<std::size_t>(count)}; }
};

// Of any integer type.
std::optional<std::int64_t> number_in(std::span<const virTypedParameter> parameters, std::string_view name);

}  // namespace berth::libvirt
