#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "dsp/schema/input.hpp"

namespace spectrad {

enum class ReadStatus {
    ok,            ///< With any number of samples, or none yet.
    overrun,       ///< Samples were lost, and capture has begun again.
    device_lost,   ///< Unplugged, stalled or broken. It must be reopened.
    bad_data,      ///< A file or a pipe holds something that is not audio.
    end_of_input,  ///< Nothing more will come.
};

/// How samples with no time of their own have come from another program.
enum class PipeArrival {
    fresh,   ///< Nothing waits behind them.
    queued,  ///< More does, so they may have come long ago.
};

/// Only `ok` comes with samples.
struct Read {
    ReadStatus status = ReadStatus::ok;
    int samples = 0;
    std::int64_t mono_ns = 0;  ///< When the first of them was captured.
    /// When they were read, if no driver vouches for the time above: they may have waited in a sound server.
    std::optional<std::int64_t> relayed_ns{};
    std::int64_t slack_ns = 0;             ///< How much later than the truth `mono_ns` may be, though nothing is wrong.
    std::optional<PipeArrival> arrival{};  ///< From a pipe. `mono_ns` is then only when they were read.
};

/// What lies between an ALSA name and the converter.
struct DeviceRoute {
    std::optional<int> card;    ///< The index of the card, unless a program stands in for one.
    bool is_server = false;     ///< That program offers any rate, as PulseAudio and PipeWire do.
    int innermost_rate_hz = 0;  ///< Of the last plugin or driver in ALSA's chain.
};

/// Where raw interleaved samples come from.
class Source {
public:
    virtual ~Source() = default;

    virtual InputFormat format() const = 0;

    /// A live source cannot be kept waiting, so what finds no free slot is lost. Any other is lossless.
    virtual bool is_live() const = 0;

    /// Capture thread only. The first call starts the source. Waits for about a period at most, and never locks or
    /// logs. A live one never allocates.
    [[nodiscard]] virtual Read read(void* into, int max_samples) noexcept = 0;

    /// Once reading has ended: why the device was lost or the data was bad, or a warning about the end of the input.
    virtual std::string trouble() const { return {}; }

    /// Once reading has ended: what the user should know of how a file was understood, though nothing is missing.
    virtual std::string remark() const { return {}; }

    /// Only a device has one.
    virtual std::optional<DeviceRoute> route() const { return std::nullopt; }

    /// The Unix time of a recording's first sample, if it tells.
    virtual std::optional<std::int64_t> start_ns() const { return std::nullopt; }

    /// In samples, if a header says. There may turn out to be more, or fewer.
    virtual std::int64_t length() const { return 0; }
};

}  // namespace spectrad
