#include "daemon/service/scheduling.hpp"

#include <fmt/format.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>

#include <cerrno>
#include <cstdlib>

#include "daemon/common/errors.hpp"
#include "daemon/common/folders.hpp"

namespace spectrad {

std::optional<std::string> confine_to_cpus(const std::set<int>& cpus) {
    if (cpus.empty()) return std::nullopt;
    cpu_set_t wanted{};
    for (const int cpu : cpus) CPU_SET(cpu, &wanted);
    for (const std::string& thread : names_in("/proc/self/task")) {
        sched_setaffinity(static_cast<pid_t>(std::strtol(thread.c_str(), nullptr, 10)), sizeof wanted, &wanted);
    }
    sched_setaffinity(0, sizeof wanted, &wanted);
    // The kernel takes whichever of them it can without a word, so the result is read back.
    cpu_set_t granted{};
    sched_getaffinity(0, sizeof granted, &granted);
    if (CPU_EQUAL(&wanted, &granted)) return std::nullopt;
    std::set<int> used;
    for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
        if (CPU_ISSET(cpu, &granted)) used.insert(cpu);
    }
    return fmt::format("cannot run on all of processors {}, so it runs on {}; check scheduling.cpus and the power mode",
                       fmt::join(cpus, ", "), fmt::join(used, ", "));
}

std::optional<std::string> make_real_time(pthread_t thread, int priority) {
    sched_param parameters{};
    parameters.sched_priority = priority;
    const int error = priority == 0 ? 0 : pthread_setschedparam(thread, SCHED_FIFO, &parameters);
    if (error == 0 || error == ESRCH) return std::nullopt;  // It has ended already if the device went at once.
    return fmt::format(
        "capturing at normal priority, as real-time priority {} was refused: {}; raise the limit (LimitRTPRIO, or "
        "`ulimit -r`), or set scheduling.priority: 0",
        priority, errno_text(error));
}

std::optional<std::string> lock_memory() {
    // Without the second flag, all of cuFFT would be read in. With MCL_FUTURE, a finite limit would fail allocations.
    constexpr int on_fault = 4;  // MCL_ONFAULT, which older C libraries do not name.
    if (mlockall(MCL_CURRENT | on_fault) == 0) return std::nullopt;
    const int error = errno;
    struct sysinfo system{};
    if (sysinfo(&system) == 0 && system.totalswap == 0) return std::nullopt;
    return fmt::format(
        "capture may be swapped out, as memory cannot be locked: {}; lift the limit (LimitMEMLOCK, or `ulimit -l`), or "
        "set scheduling.lock_memory: false",
        errno_text(error));
}

}  // namespace spectrad
