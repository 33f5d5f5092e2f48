#pragma once

#include <sys/resource.h>

#include <cstdint>
#include <ctime>

namespace spectrad {

/// Lowers the calling thread's priority, and that of those it starts.
inline void give_way_to_other_threads() {
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + 5);  // On Linux, each thread has its own.
}

/// The processor time that the calling thread has taken.
inline std::int64_t thread_time_ns() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return std::int64_t{time.tv_sec} * 1000000000 + time.tv_nsec;
}

}  // namespace spectrad
