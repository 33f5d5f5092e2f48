#pragma once

#include <chrono>
#include <future>

namespace spectrad {

/// Never waits. The future must be valid.
template <typename T>
bool is_ready(const std::future<T>& future) {
    return future.wait_for(std::chrono::seconds{0}) == std::future_status::ready;
}

}  // namespace spectrad
