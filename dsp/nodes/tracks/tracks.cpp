#include "dsp/nodes/tracks/tracks.hpp"

#include "dsp/nodes/shared/keys.hpp"
#include "dsp/nodes/tracks/tracker.hpp"

namespace spectrad {
namespace {

class TracksNode final : public HostNode {
public:
    TracksNode(const TracksSpec& spec, const BuildContext& context)
        : hop_(context.info.hop),
          rate_hz_(context.info.rate_hz),
          votes_(context.plan.source->info.axes.front().size),
          tracker_(ArrayShape{spec.votes.geometry}, {.slots = spec.max_sources,
                                                     .most_votes = votes_,
                                                     .interval_s = static_cast<double>(hop_) / rate_hz_,
                                                     .hold_s = spec.hold_ms / 1000}) {}

    /// Sources outlive a gap as they do a pause.
    void process(const HostBlock& in, FrameOutput& out) override {
        const auto* votes = reinterpret_cast<const Vote*>(in.data);
        for (int frame = 0; frame < in.count; ++frame, votes += votes_) {
            const std::int64_t start = in.first_sample + frame * hop_;
            const std::int64_t elapsed = std::max(hop_, start - std::exchange(last_start_, start));
            tracker_.step(votes, static_cast<double>(elapsed) / rate_hz_);
            tracker_.write(out.add(start, 1));
        }
    }

    void finish(FrameOutput& /*out*/) override {
        tracker_.clear();
        last_start_ = 0;
    }

private:
    std::int64_t hop_;
    int rate_hz_;
    int votes_;  ///< In a frame.
    Tracker tracker_;
    std::int64_t last_start_ = 0;
};

}  // namespace

TracksSpec TracksSpec::read(Keys& keys) {
    TracksSpec spec{VotesSpec::for_array(read_geometry(keys))};
    spec.max_sources = keys.integer("max_sources", {1, 16}, spec.max_sources);
    VotesSpec& votes = spec.votes;
    votes.interval_ms = keys.number("interval_ms", {10, 1000}, votes.interval_ms);
    votes.min_hz = keys.number("min_hz", any_hz, votes.min_hz);
    votes.max_hz = keys.number("max_hz", any_hz, votes.max_hz);
    require_order(keys, votes.min_hz, votes.max_hz);
    spec.hold_ms = keys.number("hold_ms", {0, 600000}, spec.hold_ms);
    return spec;
}

StreamInfo TracksSpec::describe(const Inputs& inputs) const {
    constexpr double steering_delay_ms = 90;  // It allows batches of 30 ms.
    const StreamInfo& source = inputs.source->info;
    Axis fields = Axis::labelled("field", {"id", "azimuth", "elevation", "activity"});
    fields.units = {"1", "deg", "deg", "1"};
    StreamInfo info;
    info.unit = "1";
    info.needs_floats = "ids past 2048 would not fit float16";
    info.axes = {Axis::even("source", max_sources, 0, 1), fields};
    info.combine.assign(source_fields, Combine::none);
    info.basis = Basis::interval;
    info.hop = info.span = source.hop;
    info.can_fuse = source.can_fuse;
    info.steering_delay =
        static_cast<int>(inputs.audio.samples_in(steering_delay_ms)) + 3;  // For rounding, at any rate.
    return info;
}

std::unique_ptr<HostNode> TracksSpec::build(const BuildContext& context) const {
    return std::make_unique<TracksNode>(*this, context);
}

}  // namespace spectrad
