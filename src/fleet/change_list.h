// Hosts in order of their latest change. Any number of readers can catch up in time
// proportional to what they missed, without registering.
#pragma once

#include <cstdint>

#include "base/ids.h"

namespace berth {

class ChangeList {
 public:
  using Revision = std::uint64_t;

  // Every host counts as changed since revision 0.
  explicit ChangeList(std::size_t hosts) : links_(hosts) {
    for (const HostId host : links_.ids()) touch(host);
  }

  Revision revision() const { return revision_; }

  void touch(HostId host) {
    Link& link = links_[host];
    link.revision = ++revision_;
    if (host == newest_) return;
    if (link.newer) links_[link.newer].older = link.older;
    if (link.older) links_[link.older].newer = link.newer;
    if (newest_) links_[newest_].newer = host;
    link.older = newest_;
    link.newer = {};
    newest_ = host;
  }

  template <typename Visit>
  void for_each_since(Revision seen, const Visit& visit) const {
    for (HostId host = newest_; host && links_[host].revision > seen; host = links_[host].older) visit(host);
  }

 private:
  struct Link {
    Revision revision = 0;
    HostId older;
    HostId newer;
  };

  IdVector<HostId, Link> links_;
  HostId newest_;
  Revision revision_ = 0;
};

}  // namespace berth
