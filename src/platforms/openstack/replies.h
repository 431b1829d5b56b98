// What the replies of Keystone, Nova and Placement have in common.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "platforms/connection.h"

namespace berth::openstack {

// Empty if it is missing or null.
std::string text_or_empty(const JsonValue& object, std::string_view key);

std::vector<std::string> texts_of(const JsonValue& list);

// Throws a RemoteError, with the service's own explanation, unless the reply is ok.
void expect_success(const HttpRequest& request, const HttpReply& reply);

}  // namespace berth::openstack
