#include "platforms/libvirt/api.h"

#include <array>
#include <cerrno>

namespace berth::libvirt {
namespace {

using Kind = RemoteError::Kind;

Kind kind_of(const virError& error) {
  switch (error.code) {
    case VIR_ERR_ACCESS_DENIED:
    case VIR_ERR_AUTH_CANCELLED:
    case VIR_ERR_AUTH_FAILED:
    case VIR_ERR_AUTH_UNAVAILABLE:
    case VIR_ERR_OPERATION_DENIED:
      return Kind::kDenied;
    case VIR_ERR_ARGUMENT_UNSUPPORTED:
    case VIR_ERR_CONFIG_UNSUPPORTED:
    case VIR_ERR_CPU_INCOMPATIBLE:
    case VIR_ERR_DOM_EXIST:
    case VIR_ERR_MIGRATE_UNSAFE:
    case VIR_ERR_NO_DOMAIN:
    case VIR_ERR_NO_NETWORK:
    case VIR_ERR_NO_SECRET:
    case VIR_ERR_NO_STORAGE_POOL:
    case VIR_ERR_NO_STORAGE_VOL:
    case VIR_ERR_NO_SUPPORT:
    case VIR_ERR_OPERATION_UNSUPPORTED:
      return Kind::kRefused;
    case VIR_ERR_SYSTEM_ERROR:
      // Otherwise it is about a file on the host, and not about the way there.
      if (error.domain != VIR_FROM_RPC) return Kind::kBroken;
      return error.int1 == EACCES ? Kind::kDenied : Kind::kUnreachable;
    case VIR_ERR_NO_CONNECT:
    case VIR_ERR_OPERATION_TIMEOUT:
    case VIR_ERR_RPC:
      return Kind::kUnreachable;
    default:
      return Kind::kBroken;
  }
}

}  // namespace

CallError last_error() {
  const virError* error = virGetLastError();
  if (error == nullptr || error->message == nullptr) return {Kind::kBroken, "libvirt gave no reason"};
  const Kind kind = kind_of(*error);
  return {kind, error->message, kind == Kind::kBroken || error->code == VIR_ERR_NO_DOMAIN};
}

std::string taken(char* text) {
  const std::unique_ptr<char, decltype(&std::free)> owned(checked(text), &std::free);
  return owned.get();
}

Owned<virDomain> find_domain(virConnect* connection, const std::string& id) {
  constexpr std::size_t kUuidLength = VIR_UUID_STRING_BUFLEN - 1;
  Owned<virDomain> domain(virDomainLookupByName(connection, id.c_str()));
  if (!domain && virGetLastErrorCode() == VIR_ERR_NO_DOMAIN && id.size() == kUuidLength &&
      id.find_first_not_of("0123456789abcdef-") == std::string::npos) {
    domain.reset(virDomainLookupByUUIDString(connection, id.c_str()));
  }
  if (!domain && virGetLastErrorCode() != VIR_ERR_NO_DOMAIN) throw last_error();
  return domain;
}

Owned<virDomain> domain_at(virConnect* connection, const std::string& id) {
  Owned<virDomain> domain = find_domain(connection, id);
  if (!domain) throw CallError(Kind::kRefused, "has no domain " + id);
  return domain;
}

std::string uuid_of(virDomain* domain) {
  std::array<char, VIR_UUID_STRING_BUFLEN> text{};
  checked(virDomainGetUUIDString(domain, text.data()));
  return text.data();
}

bool is_running(virDomain* domain) { return checked(virDomainIsActive(domain)) == 1; }

bool is_persistent(virDomain* domain) { return checked(virDomainIsPersistent(domain)) == 1; }

bool starts_with_host(virDomain* domain) {
  int autostart = 0;
  checked(virDomainGetAutostart(domain, &autostart));
  return autostart != 0;
}

std::string definition_of(virDomain* domain) {
  return taken(virDomainGetXMLDesc(domain, VIR_DOMAIN_XML_INACTIVE | VIR_DOMAIN_XML_SECURE));
}

bool is_running_at(virConnect* connection, const std::string& id) {
  return outlasting_an_exit([&] {
    const Owned<virDomain> domain = find_domain(connection, id);
    return domain && is_running(domain.get());
  });
}

void undefine(virDomain* domain) {
  constexpr unsigned kFlags = VIR_DOMAIN_UNDEFINE_KEEP_NVRAM | VIR_DOMAIN_UNDEFINE_SNAPSHOTS_METADATA |
                              VIR_DOMAIN_UNDEFINE_MANAGED_SAVE;
  // VIR_DOMAIN_UNDEFINE_KEEP_TPM, which libvirt before 8.9 neither declares nor accepts.
  constexpr unsigned kKeepTpm = 1U << 6U;
  int result = virDomainUndefineFlags(domain, kFlags | kKeepTpm);
  if (result < 0 && virGetLastErrorCode() == VIR_ERR_INVALID_ARG)
    result = virDomainUndefineFlags(domain, kFlags);
  if (result < 0 && virGetLastErrorCode() != VIR_ERR_NO_DOMAIN) throw last_error();
}

std::optional<std::int64_t> number_in(std::span<const virTypedParameter> parameters, std::string_view name) {
  for (const virTypedParameter& parameter : parameters) {
    if (name != parameter.field) continue;
    if (parameter.type == VIR_TYPED_PARAM_INT) return parameter.value.i;
    if (parameter.type == VIR_TYPED_PARAM_UINT) return parameter.value.ui;
    if (parameter.type == VIR_TYPED_PARAM_LLONG) return parameter.value.l;
    if (parameter.type == VIR_TYPED_PARAM_ULLONG) return static_cast<std::int64_t>(parameter.value.ul);
  }
  return std::nullopt;
}

}  // namespace berth::libvirt
