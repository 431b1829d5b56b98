#include "decide/place/placer.h"

#include <gtest/gtest.h>

#include "decide/place/terms.h"
#include "support/small_fleet.h"

namespace berth {
namespace {

TEST(Placer, CountsWithheldRoomAsTakenUntilItIsGivenBack) {
  for (const HostSearch search : {HostSearch::kIndex, HostSearch::kScan}) {
    Fleet fleet(like_hosts(3));
    run_vm(fleet, 0, size_of(12, 48));
    run_vm(fleet, 1, size_of(8, 32));
    run_vm(fleet, 2, size_of(4, 16));
    const Candidate candidate{.vm = request_vm(fleet, size_of(4, 16)), .size = size_of(4, 16)};
    Placer placer(fleet, {tight_fit()}, search);
    EXPECT_EQ(placer.best_host(candidate), HostId(0));

    IdVector<HostId, Resources> room(3);
    room[HostId(0)] = size_of(0, 1);
    placer.withhold(room);
    EXPECT_EQ(placer.best_host(candidate), HostId(1));

    room[HostId(2)] = size_of(8, 32);
    placer.withhold(room);
    EXPECT_EQ(placer.best_host(candidate), HostId(2));

    placer.withhold({});
    EXPECT_EQ(placer.best_host(candidate), HostId(0));
  }
}

}  // namespace
}  // namespace berth
