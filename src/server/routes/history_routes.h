#pragma once

#include "server/routes/routes.h"

namespace berth::serve {

// The series, the forecast and the savings, which `learning_routes` includes.
std::vector<Route> history_routes(Supervisor& supervisor);

}  // namespace berth::serve
