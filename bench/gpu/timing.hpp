#pragma once

#include <functional>
#include <vector>

namespace spectrad {
namespace bench {

/// What is timed in one go. It returns when its work is complete.
struct Lap {
    std::function<void()> run;
    double calls = 1;  ///< How many times over it does the work.
};

/// The median seconds for one call of each, once they are warm. They take turns, so that a drift favours none.
std::vector<double> time_in_turns(const std::vector<Lap>& laps, int rounds);

}  // namespace bench
}  // namespace spectrad
