#include "bench/gpu/timing.hpp"

#include <algorithm>
#include <chrono>

namespace spectrad::bench {
namespace {

using Clock = std::chrono::steady_clock;

/// Long enough for hundreds of the shortest laps.
constexpr std::chrono::milliseconds turn{5};

void take_turn(const Lap& lap, std::vector<double>& seconds) {
    lap.run();  // Untimed: it finds the caches as another left them.
    for (const auto end = Clock::now() + turn; Clock::now() < end;) {
        const auto started = Clock::now();
        lap.run();
        seconds.push_back(std::chrono::duration<double>{Clock::now() - started}.count() / lap.calls);
    }
}

double median(std::vector<double> values) {
    std::sort(values.begin(), values.end());
    return values.at(values.size() / 2);
}

}  // namespace

std::vector<double> time_in_turns(const std::vector<Lap>& laps, int rounds) {
    std::vector<std::vector<double>> seconds(laps.size());
    for (int round = 0; round < rounds; ++round) {
        for (std::size_t index = 0; index < laps.size(); ++index) take_turn(laps[index], seconds[index]);
    }
    std::vector<double> medians(laps.size());
    std::transform(seconds.begin(), seconds.end(), medians.begin(), median);
    return medians;
}

}  // namespace spectrad::bench
