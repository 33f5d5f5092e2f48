#pragma once

// What the config's `scheduling` section asks for. Each returns a warning if the system refuses.

#include <pthread.h>

#include <optional>
#include <set>
#include <string>

namespace spectrad {

/// Confines every thread of this process, and those that they go on to make.
std::optional<std::string> confine_to_cpus(const std::set<int>& cpus);

std::optional<std::string> make_real_time(pthread_t thread, int priority);

/// Keeps in memory whatever is mapped now, from the time that it is first used.
std::optional<std::string> lock_memory();

}  // namespace spectrad
