#include "dsp/nodes/direction/direction.hpp"

#include "dsp/nodes/direction/steered_power.hpp"
#include "dsp/nodes/shared/array_windows.hpp"
#include "dsp/nodes/shared/keys.hpp"

namespace spectrad {
namespace {

constexpr int max_directions = 1 << 16;

std::vector<double> azimuths_of(const DirectionSpec& spec) {
    std::vector<double> azimuths(static_cast<std::size_t>(std::ceil(360 / spec.azimuth_step_deg - 1e-9)));
    for (std::size_t index = 0; index < azimuths.size(); ++index) {
        // Rounded, so that three steps of 0.1 read 0.3.
        azimuths[index] = std::round(static_cast<double>(index) * spec.azimuth_step_deg * 1e9) / 1e9;
    }
    return azimuths;
}

WindowLayout direction_windows(const DirectionSpec& spec, const AudioInfo& audio) {
    return WindowLayout::of(spec.geometry, audio, spec.interval_ms, speech_window_s, /*overlap=*/2);
}

SteeredPowerSize direction_size(const DirectionSpec& spec, const AudioInfo& audio) {
    const WindowLayout windows = direction_windows(spec, audio);
    const std::size_t directions = azimuths_of(spec).size() * spec.elevations_deg.size();
    if (directions > max_directions) {
        throw SpecError("azimuth_step_deg", "there are " + std::to_string(directions) +
                                                " directions, and the limit is " + std::to_string(max_directions) +
                                                "; raise it, or give fewer elevations");
    }
    const auto [first, last] = windows.bins_between(spec.min_hz, spec.max_hz);
    return {audio.channel_count(), windows.window, first, last, static_cast<int>(directions), windows.count};
}

class DirectionAnalyzer final : public Analyzer {
public:
    DirectionAnalyzer(const DirectionSpec& spec, const BuildContext& context)
        : size_(direction_size(spec, context.audio)),
          elevations_(context.info.axes.front()),
          azimuths_(context.info.axes.back()),
          windows_(direction_windows(spec, context.audio), context),
          power_(context.processor, size_, spec.geometry, context.audio.rate_hz, [&](int direction) {
              return towards(azimuths_.at(direction % azimuths_.size), elevations_.at(direction / azimuths_.size));
          }) {}

    void warm_up(Processor& processor) override {
        const DeviceArray<float> scratch{processor, static_cast<std::size_t>(size_.directions)};
        const DeviceArray<Complex> silence{processor, static_cast<std::size_t>(size_.last_bin) + 1};
        BorrowedQueue queue{processor};
        power_.add(queue, {silence.data(), 0}, power_.group());
        power_.finish(queue, scratch.data());
        queue.wait();
        power_.restart();
    }

    void restart(std::int64_t first_sample) override {
        windows_.restart(first_sample);
        power_.restart();
    }

    void process(Queue& queue, const AudioBlock& block, FrameOutput& out) override {
        while (const auto run = windows_.next(queue, block, power_.group())) {
            power_.add(queue, run->spectra, run->count);
            if (!run->ends_interval) continue;
            power_.finish(queue, out.add(run->interval_start, 1));
            power_.restart();
        }
    }

    void annotate(const float* map, Cell* cells) const override {
        const std::ptrdiff_t peak = std::max_element(map, map + size_.directions) - map;
        cells[0] = azimuths_.at(peak % azimuths_.size);
        cells[1] = elevations_.at(peak / azimuths_.size);
        cells[2] = map[peak];
    }

private:
    SteeredPowerSize size_;
    Axis elevations_;
    Axis azimuths_;
    ArrayWindows windows_;
    SteeredPower power_;
};

}  // namespace

DirectionSpec DirectionSpec::read(Keys& keys) {
    DirectionSpec spec{read_geometry(keys)};
    spec.azimuth_step_deg = keys.number("azimuth_step_deg", {0.1, 360}, spec.azimuth_step_deg);
    if (const auto elevations = keys.numbers("elevations_deg", any_elevation_deg)) {
        spec.elevations_deg = checked_angles(keys, "elevations_deg", *elevations);
    } else {
        keys.note("elevations_deg", "0");
    }
    spec.min_hz = keys.number("min_hz", any_hz, spec.min_hz);
    spec.max_hz = keys.number("max_hz", any_hz, spec.max_hz);
    require_order(keys, spec.min_hz, spec.max_hz);
    spec.interval_ms = keys.number("interval_ms", {1, 60000}, spec.interval_ms);
    return spec;
}

StreamInfo DirectionSpec::describe(const Inputs& inputs) const {
    direction_size(*this, inputs.audio);  // It throws if they do not fit.
    StreamInfo info = direction_windows(*this, inputs.audio).describe();
    info.unit = "1";
    info.axes = {Axis::listed("elevation", elevations_deg, "deg"), Axis::listed("azimuth", azimuths_of(*this), "deg")};
    info.columns = {{"peak_azimuth_deg", 0.0}, {"peak_elevation_deg", 0.0}, {"peak_strength", 0.0F}};
    info.ignores_calibration = true;
    return info;
}

std::unique_ptr<Analyzer> DirectionSpec::build(const BuildContext& context) const {
    return std::make_unique<DirectionAnalyzer>(*this, context);
}

}  // namespace spectrad
