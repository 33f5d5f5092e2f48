#pragma once

#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "dsp/ops/common.hpp"
#include "dsp/schema/audio_info.hpp"
#include "dsp/schema/event.hpp"
#include "dsp/schema/names.hpp"

namespace spectrad {

/// What a node gives.
enum class Port {
    audio,   ///< Any node may read it, and it may hold speech. Each sample is a frame.
    frames,  ///< They lie on a grid.
    events,  ///< Frames that lie on none, and go out one by one.
};

inline Names<Port> names(Port /*tag*/) {
    return {{"audio", Port::audio}, {"frames", Port::frames}, {"events", Port::events}};
}

/// How the values of consecutive intervals make that of a longer one.
enum class Combine { none, mean, sum, highest, lowest };

inline Names<Combine> names(Combine /*tag*/) {
    return {{"none", Combine::none},
            {"mean", Combine::mean},
            {"sum", Combine::sum},
            {"highest", Combine::highest},
            {"lowest", Combine::lowest}};
}

/// What one frame is the measure of.
enum class Basis { window, average, interval };

/// What a stream's frames are, and what its node needs. Frame i covers `span` samples from `first_sample` + i·`hop`.
/// Samples are at `rate_hz`. docs/architecture.md has a diagram.
struct StreamInfo {
    // A type describes these.
    Port port = Port::frames;
    std::optional<AudioInfo> audio;    ///< If that is its port.
    std::optional<EventsInfo> events;  ///< If each of its frames tells of an `Event`.
    std::string unit;
    std::string weighting;  ///< `A`, `C` or `Z`, if all of its values are levels with that.
    bool is_complex = false;
    bool is_squared = false;   ///< Its values are powers, whose range is too wide for float16.
    std::string needs_floats;  ///< Why float16 would not do at all, if so.
    std::vector<Axis> axes;
    std::vector<Column> columns;
    std::vector<Combine> combine;  ///< For each place on the last axis or for all, where the unit does not tell.
    std::map<std::string, double> header_figures;                  ///< Fields of its own, in every header
    std::map<std::string, std::vector<double>> description_lists;  ///< and in its description.
    std::vector<std::string> warnings;
    std::vector<std::string> notes;  ///< For `check` to print.

    Basis basis = Basis::window;
    std::int64_t first_sample = 0;  ///< Of frame 0. Less than `hop`, and negative if that frame is padded.
    std::int64_t hop = 1;
    std::int64_t span = 1;
    /// Its intervals follow the wall clock, so each frame has a start and a hop of its own. These are the usual ones.
    bool is_on_clock = false;
    std::int64_t end_padding = 0;  ///< How far past the end of the input a frame may lie.

    int history = 0;                ///< How much before a batch it may read: samples of audio, or frames of its source.
    int extra_frames = 0;           ///< How many more frames than its samples account for a batch may give.
    int frames_per_hop = 1;         ///< At most.
    int settling = 0;               ///< How many samples pass before it does all of its work.
    int longest_step = 0;           ///< For about how many samples of time it may compute in one go.
    bool can_fuse = false;          ///< Its frames come of an FFT whose size the fused kernel has.
    bool can_write_halves = false;  ///< It asks for its room by `add_values`.
    bool ignores_calibration = false;  ///< It is given what it reads uncalibrated, so a new calibration leaves it be.
    bool needs_calibration = false;    ///< Of a stage, which otherwise only passes it on.
    /// Of an analyzer whose work comes in bursts: by how many samples it may fall behind on a thread of its own.
    int slack = 0;
    /// Of a slow host node, which then has a thread of its own: by how many frames it may fall behind a live source.
    int backlog = 0;
    /// Of a host node that steers others: how long after it is complete a frame takes effect.
    int steering_delay = 0;

    // Resolving fills these in.
    std::string name;
    std::string type;
    int rate_hz = 0;
    int input_rate_hz = 0;
    Delay delay;
    int channels = 0;
    std::vector<int> input_channels;  ///< Those that feed it.
    bool is_published = true;         ///< Otherwise it is delivered only to be stored, or to be cut into clips.
    bool is_half = false;             ///< It is delivered as float16. Nodes that read it get floats.
    bool is_mixed = false;            ///< Each of its channels is a mix of those.
    int batches_at_once = 1;          ///< How many batches' frames it may give in one, as a slow node catches up.
    std::int64_t lateness = 0;        ///< By about how many samples slow nodes and slack may hold its frames back.

    int revision = 0;  ///< Among the streams that have had this name, for whoever runs one plan after another.

    const Axis* axis(const std::string& axis_name) const { return find_axis(axes, axis_name); }

    std::optional<std::size_t> column(const std::string& column_name) const {
        for (std::size_t index = 0; index < columns.size(); ++index) {
            if (columns[index].name == column_name) return index;
        }
        return std::nullopt;
    }

    bool has_coverage() const { return column("coverage").has_value(); }
    /// Without one, frames go out one by one.
    bool has_grid() const { return port != Port::events && !is_on_clock; }

    std::vector<int> frame_shape() const {
        std::vector<int> shape;
        shape.reserve(axes.size());
        for (const Axis& each : axes) shape.push_back(each.size);
        return shape;
    }
    std::size_t frame_floats() const {
        std::size_t floats = is_complex ? 2 : 1;
        for (const Axis& each : axes) floats *= each.size;
        return floats;
    }
    std::size_t frame_bytes() const { return frame_floats() * (is_half ? 2 : sizeof(float)); }
    double frames_per_second() const { return rate_hz / static_cast<double>(hop); }

    /// The shortest input that gives a frame.
    std::int64_t least_samples() const { return first_sample + span - end_padding; }

    std::int64_t frames_of(std::int64_t samples) const {
        return samples < least_samples() ? 0 : (samples - least_samples()) / hop + 1;
    }

    /// The most frames that a batch of so many input samples completes, away from gaps and the end.
    int usual_frames(int batch_samples) const {
        return static_cast<int>(divide_up<std::int64_t>(delay.usual_samples(batch_samples), hop));
    }

    /// The same, anywhere. The graph holds a node to this.
    int max_frames(int batch_samples) const {
        const std::int64_t samples = delay.most_samples(batch_samples) + std::abs(end_padding);
        const int released = delay.start_up > 0 ? 1 : 0;  // What a gap releases is a run of its own, and rounds up too.
        const int slow_card = is_on_clock ? 2 : 1;
        return batches_at_once * frames_per_hop *
               (slow_card * static_cast<int>(divide_up(samples, hop)) + extra_frames + released);
    }
};

/// Of a node that gives this audio.
inline StreamInfo describe_audio(const AudioInfo& audio) {
    StreamInfo info;
    info.port = Port::audio;
    info.audio = audio;
    info.unit = audio.calibration().sample_unit();
    info.axes = {audio.channel_axis()};
    return info;
}

}  // namespace spectrad
