#pragma once

#include "daemon/common/notice.hpp"
#include "daemon/pipeline/ledger.hpp"

namespace spectrad {

inline void warn_of_saturation(std::int64_t values) {
    if (values == 0) return;
    log::warn("{} values were too large for float16, and became 65504; remove dtype, or choose decibels", values);
}

/// Warns of lost samples, of values that do not fit and of a clock that steps: at once the first time, then in one
/// summary every ten seconds at most, and every minute if it goes on.
class LossLog {
public:
    void update(const Counters& counters, int rate_hz) {
        convert_to(rate_hz);
        const bool has_news = counters.lost_samples > logged_.lost_samples || counters.invalid > logged_.invalid ||
                              counters.clock_steps > logged_.clock_steps || counters.saturated > logged_.saturated;
        if (has_news && mono_now_ns() >= quiet_until_ns_ && allowance_.take()) flush(counters, rate_hz);
    }

    void flush(const Counters& counters, int rate_hz) {
        convert_to(rate_hz);
        if (const std::int64_t lost = counters.lost_samples - logged_.lost_samples; lost > 0) {
            log::warn("lost {} samples ({:.3f} s): {}", lost, static_cast<double>(lost) / rate_hz, cause(counters));
        }
        if (const std::int64_t invalid = counters.invalid - logged_.invalid; invalid > 0) {
            log::warn("the device delivered {} values that are not audio (NaN or huge); read as 0", invalid);
        }
        warn_of_saturation(counters.saturated - logged_.saturated);
        if (const std::int64_t steps = counters.clock_steps - logged_.clock_steps; steps > 0) {
            log::warn("the device's timestamps stepped {} time{}; a few ms may be missing, or its clock is far off",
                      steps, steps == 1 ? "" : "s");
        }
        logged_ = counters;
        quiet_until_ns_ = mono_now_ns() + 10 * ns_per_s;
    }

private:
    void convert_to(int rate_hz) {
        logged_.lost_samples = at_rate(logged_.lost_samples, std::exchange(rate_hz_, rate_hz), rate_hz);
    }

    const char* cause(const Counters& counters) const {
        if (counters.absences > logged_.absences) return "the input was away";
        if (counters.overruns > logged_.overruns) return "the device overran, or skipped audio";
        return "computing fell behind; `spectrad selftest --config` measures the headroom";
    }

    Counters logged_;
    int rate_hz_ = 1;
    LogAllowance allowance_;
    std::int64_t quiet_until_ns_ = 0;
};

}  // namespace spectrad
