#include <cmath>

#include "bench/gpu/batches.hpp"
#include "bench/gpu/floors.hpp"
#include "dsp/nodes/beam/beam.hpp"
#include "dsp/nodes/camera/camera.hpp"
#include "dsp/nodes/direction/direction.hpp"
#include "dsp/nodes/shared/source_fields.hpp"

namespace spectrad::bench {
namespace {

constexpr int array_hz = 48000;
constexpr int array_calls = 32;

/// A Fibonacci lattice, which covers it evenly.
Geometry sphere_of(int microphones) {
    constexpr double radius_m = 0.2;
    Geometry geometry;
    for (int index = 0; index < microphones; ++index) {
        const double z = 1 - (2 * index + 1.0) / microphones;
        const double angle = index * M_PI * (3 - std::sqrt(5));
        const double ring_m = radius_m * std::sqrt(1 - z * z);
        geometry.microphones.push_back({ring_m * std::cos(angle), ring_m * std::sin(angle), radius_m * z});
    }
    return geometry;
}

Geometry circle_of(int microphones) {
    constexpr double radius_m = 0.05;
    Geometry geometry;
    for (int index = 0; index < microphones; ++index) {
        const double angle = 2 * M_PI * index / microphones;
        geometry.microphones.push_back({radius_m * std::cos(angle), radius_m * std::sin(angle), 0});
    }
    return geometry;
}

constexpr int aim_samples = 1536;

/// An empty frame for each aim, which takes no operation.
struct Ticker final : Analyzer {
    void restart(std::int64_t /*first_sample*/) override {}

    void process(Queue& /*queue*/, const AudioBlock& block, FrameOutput& out) override {
        const std::int64_t first = block.first_sample / aim_samples;
        out.add(first * aim_samples, static_cast<int>(block.end_sample() / aim_samples - first));
    }
};

struct TickerSpec {
    int hop = aim_samples;

    static constexpr const char* type = "ticker";

    StreamInfo describe(const Inputs& /*inputs*/) const {
        StreamInfo info;
        info.hop = info.span = hop;
        return info;
    }

    static std::unique_ptr<Analyzer> build(const BuildContext& /*context*/) { return std::make_unique<Ticker>(); }
};

/// Stands where `tracks` would, which no peer has. Its sources are spread evenly, and turn by a degree in each frame.
struct Circling final : HostNode {
    explicit Circling(int count) : sources(count) {}

    void process(const HostBlock& in, FrameOutput& out) override {
        for (std::int64_t frame = in.first_sample / aim_samples, end = frame + in.count; frame < end; ++frame) {
            float* fields = out.add(frame * aim_samples, 1);
            for (int source = 0; source < sources; ++source, fields += source_fields) {
                fields[source_id] = static_cast<float>(source + 1);
                const int azimuth_deg = static_cast<int>(frame % 360) + 360 / sources * source;
                fields[source_azimuth_deg] = static_cast<float>(azimuth_deg);
            }
        }
    }

    int sources;
};

struct CirclingSpec {
    int sources;

    static constexpr const char* type = "circling";
    static TickerSpec front_end() { return {}; }

    StreamInfo describe(const Inputs& /*inputs*/) const {
        StreamInfo info;
        info.axes = {Axis::even("source", sources, 0, 1), Axis::even("field", source_fields, 0, 1)};
        info.hop = info.span = aim_samples;
        info.steering_delay = 3 * aim_samples;
        return info;
    }

    std::unique_ptr<HostNode> build(const BuildContext& /*context*/) const {
        return std::make_unique<Circling>(sources);
    }
};

}  // namespace

Contest direction_contest(const Setting& setting, const Sizes& sizes) {
    const int elevations = sizes[2];
    DirectionSpec spec{sphere_of(sizes[0]), 360.0 / sizes[1], {}, 0, array_hz / 2.0, 1000.0 * 10240 / array_hz};
    for (int row = 0; row < elevations; ++row) spec.elevations_deg.push_back(180 * (row + 0.5) / elevations - 90);
    return resident_contest(setting, plan_streams(array_hz, sizes[0], {{"stream", spec}}), 1, array_calls);
}

Contest camera_contest(const Setting& setting, const Sizes& sizes) {
    constexpr double bins = 31;
    constexpr double windows = 5;
    const CameraSpec spec{sphere_of(sizes[0]), {1, 1, 1, 1.0 / (sizes[1] - 1)}, 2828, 5657, /*interval_ms=*/32};
    return {resident_contest(setting, plan_streams(array_hz, sizes[0], {{"stream", spec}}), 1, array_calls).spectrad,
            arithmetic_floor(4 * bins * windows * sizes[0] * sizes[1] * sizes[1])};
}

Contest beams_contest(const Setting& setting, const Sizes& sizes) {
    StreamSpec sources{"sources", CirclingSpec{sizes[1]}};
    sources.publish = false;
    StreamSpec beams{"stream", BeamSpec{circle_of(sizes[0]), {}, {0}, BeamMethod::superdirective}};
    beams.steered_by = sources.name;
    const GraphPlan plan = plan_streams(16000, sizes[0], {sources, beams});
    return {resident_contest(setting, plan, aim_samples, array_calls).spectrad, launch_floor()};
}

}  // namespace spectrad::bench
