// Nova's lists, read to their end. Each throws a RemoteError rather than stop short.
#pragma once

#include <string>

#include "platforms/openstack/session.h"

namespace berth::openstack {

struct Listing {
  std::string path;
  std::string key;  // Of the list in each reply.
  HttpFields query;
  int version = kLeastVersion;
  // Nova drops some entries from a full page, and then takes it for the last.
  bool may_end_early = false;
};

// Follows the link to each next page.
void read_linked_pages(Session& session, const Listing& listing, const ReadJson& read_item);

// For a list that has no links, only an offset.
void read_offset_pages(Session& session, const Listing& listing, const ReadJson& read_item);

}  // namespace berth::openstack
