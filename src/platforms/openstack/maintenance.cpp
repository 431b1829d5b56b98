#include "formats/text.h"
#include "platforms/openstack/parts.h"
#include "platforms/openstack/services.h"

namespace berth::openstack {
namespace {

// It is how Berth knows the services that it disabled, so it must never change.
constexpr std::string_view kReason = "Closed by Berth";

class ServiceSwitch final : public Maintenance {
 public:
  explicit ServiceSwitch(std::shared_ptr<Session> session) : session_(std::move(session)) {}

  void require_rights() override {
    session_->require_right({.method = "PUT",
                             .path = "/os-services/00000000-0000-0000-0000-000000000000",
                             .body = R"({"status":"enabled"})"});
  }

  void close(const std::string& host) override {
    const Service service = service_on(host);
    if (!service.disabled) set_status(service, "disabled", R"(,"disabled_reason":)" + json_quoted(kReason));
  }

  void open(const std::string& host) override {
    const Service service = service_on(host);
    if (!service.disabled) return;
    if (service.disabled_reason != kReason) {
      const std::string reason =
          service.disabled_reason.empty() ? "no reason" : in_quotes(service.disabled_reason);
      throw RemoteError(RemoteError::Kind::kRefused, host,
                        "someone else disabled its compute service, giving " + reason +
                            "; enable it with `openstack compute service set --enable`");
    }
    set_status(service, "enabled", "");
  }

 private:
  Service service_on(const std::string& host) {
    const std::vector<Service> found = read_services(*session_, {{"binary", kComputeBinary}, {"host", host}});
    if (found.size() != 1 || found.front().host != host)
      throw RemoteError(RemoteError::Kind::kRefused, host, "Nova has no single compute service on this host");
    return found.front();
  }

  void set_status(const Service& service, const std::string& status, const std::string& more_members) {
    session_->read({.method = "PUT",
                    .path = "/os-services/" + url_escaped(service.id),
                    .body = R"({"status":)" + json_quoted(status) + more_members + '}'},
                   [&](const JsonValue& root) {
                     if (member(member(root, "service"), "status").text() != status)
                       root.fail("does not show the service as " + status);
                   });
  }

  std::shared_ptr<Session> session_;
};

}  // namespace

std::shared_ptr<Maintenance> make_maintenance(std::shared_ptr<Session> session) {
  return std::make_shared<ServiceSwitch>(std::move(session));
}

}  // namespace berth::openstack
