#include <cstdlib>
#include <iostream>

#include "daemon/common/clock.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/station.hpp"

namespace spectrad::test {
namespace {

SUITE_ON_EVERY_BACKEND(Soak);

struct Footprint {
    double resident_kb;  ///< Without files, whose pages the kernel may take back and so hide a leak.
    double threads;
    int descriptors;
};

/// With the same config each time, and nothing under way.
Footprint measure(Station& station) {
    station.reload({});
    station.recover(500);
    const Footprint footprint{station.daemon.figure("RssAnon"), station.daemon.figure("Threads"),
                              station.daemon.open_descriptors()};
    std::cout << footprint.resident_kb << " kB, " << footprint.threads << " threads, " << footprint.descriptors
              << " descriptors, after " << station.witness.gaps() << " gaps" << std::endl;
    return footprint;
}

TEST_P(Soak, FaultsReloadsAndVisitorsLeaveNothingBehind) {
    const char* minutes = std::getenv("SPECTRAD_TEST_SOAK_MINUTES");
    if (minutes == nullptr) GTEST_SKIP() << "takes 20 minutes; run `.ci/run soak`";
    constexpr int rounds = 10;
    const std::int64_t round_ns = std::llround(std::stod(minutes) * 60 * ns_per_s / rounds);

    Station station{GetParam()};
    station.recover();
    Dice dice{5};
    std::vector<Footprint> footprints;
    while (footprints.size() < rounds && !HasFailure()) {
        for (const std::int64_t end_ns = mono_now_ns() + round_ns; mono_now_ns() < end_ns && !HasFailure();) {
            Subscriber visitor{station.daemon.address().text()};
            visitor.subscribe("");  // It reads nothing.
            station.strike(dice);
        }
        footprints.push_back(measure(station));
    }
    std::cout << station.finish() << "\n";

    // By the second round the allocator has met every size. Half a megabyte is then 100 bytes for each fault.
    for (std::size_t round = 2; round < footprints.size(); ++round) {
        EXPECT_LE(footprints[round].resident_kb, footprints[1].resident_kb + 512);
        EXPECT_EQ(footprints[round].threads, footprints[0].threads);
        EXPECT_EQ(footprints[round].descriptors, footprints[0].descriptors);
    }
}

}  // namespace
}  // namespace spectrad::test
