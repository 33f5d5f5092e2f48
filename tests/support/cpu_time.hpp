#pragma once

#include <ctime>
#include <functional>

namespace spectrad::test {

/// Unlike the wall clock, this does not count the machine's other work. Compare it only with another such figure, since
/// a sanitizer or an emulator slows everything.
inline double cpu_seconds_of(const std::function<void()>& action) {
    const std::clock_t start = std::clock();
    action();
    return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

}  // namespace spectrad::test
