// Reads what an outside scheduler asks for. Each throws InputError.
#pragma once

#include "app/serve/placement/reservation.h"
#include "server/route.h"

namespace berth::serve {

PlacementQuestion read_placement_question(const Request& request);
// Without an id, it makes one up.
ReservationRequest read_reservation_request(const Request& request);

}  // namespace berth::serve
