#include "daemon/sinks/stamper.hpp"

#include <algorithm>

#include "daemon/common/clock.hpp"

namespace spectrad {
namespace {

/// Before a device has first opened, a stream is a guess that has the revision of the real one.
bool is_unchanged(const StreamInfo& one, const StreamInfo& other) {
    const auto outline = [](const StreamInfo& stream) {
        return std::make_tuple(stream.revision, stream.frame_shape(), stream.unit, stream.rate_hz, stream.input_rate_hz,
                               stream.hop, stream.span, stream.is_on_clock, stream.is_published, stream.is_half);
    };
    return outline(one) == outline(other);
}

}  // namespace

void Stamper::follow(const StreamInfo& stream, std::optional<int> gathered_frames) {
    if (stream_ && is_unchanged(*stream_, stream) && gathered_frames == gathered_frames_) return;
    flush();
    if (!stream_) {
        lost_total_ = at_rate(declared_lost_, stream.input_rate_hz, stream.rate_hz);
    } else {
        const auto converted = [&](std::int64_t samples) { return at_rate(samples, stream_->rate_hz, stream.rate_hz); };
        declared_lost_ = at_rate(declared_lost_, stream_->input_rate_hz, stream.input_rate_hz);
        lost_total_ = converted(lost_total_);
        const bool has_same_grid = stream.rate_hz == stream_->rate_hz && stream.hop == stream_->hop;
        if (end_)
            end_ = End{converted(end_->next_frame), converted(end_->next_sample), end_->is_on_grid && has_same_grid};
    }
    // Such a stream starts with the interval under way, which may have begun long ago.
    if (stream.has_coverage()) last_mono_ns_ = INT64_MIN;
    stream_ = std::make_shared<StreamInfo>(stream);
    gathered_frames_ = gathered_frames;
    const std::size_t values = stream.frame_floats() * gathered_frames.value_or(0);
    gathered_ = std::vector<float>(stream.is_half ? 0 : values);
    gathered_halves_ = std::vector<Half>(stream.is_half ? values : 0);
    gathered_cells_ = std::vector<Cell>(stream.columns.size() * gathered_frames.value_or(0));
}

void Stamper::retire() {
    if (stream_) follow(StreamInfo{*stream_}, std::nullopt);
}

void Stamper::write(TimedFrames frames) {
    // The frames of a record are evenly spaced.
    const std::int64_t hop = stream_->hop;
    const bool skips = frames.count > 0 && frames.first_sample != pending_.first_sample + pending_.count * hop;
    if (skips || frames.lost_total != pending_.lost_total) flush();
    if (!gathered_frames_) {
        if (frames.count > 0) stamp(frames);
        return;
    }

    const std::size_t floats = stream_->frame_floats();
    const std::size_t columns = stream_->columns.size();
    while (frames.count > 0) {
        const int held = pending_.count;
        const int count = std::min(frames.count, *gathered_frames_ - held);
        const auto gather = [&](auto*& from, auto& to) {
            std::copy_n(std::exchange(from, from + count * floats), count * floats, &to[held * floats]);
        };
        stream_->is_half ? gather(frames.halves, gathered_halves_) : gather(frames.data, gathered_);
        std::copy_n(frames.cells, count * columns, gathered_cells_.data() + held * columns);
        // A suspend may have moved the wall clock since the first frame came.
        pending_ = {{{frames.first_sample - held * hop, held + count}, gathered_.data(), gathered_cells_.data()},
                    frames.timing,
                    held > 0 ? pending_.wall_ns : frames.wall_ns,
                    frames.lost_total,
                    frames.clipped_total};
        if (stream_->is_half) pending_.halves = gathered_halves_.data();
        if (pending_.count == *gathered_frames_) flush();
        frames.cells += count * columns;
        frames.count -= count;
        frames.first_sample += count * hop;
    }
}

void Stamper::flush() {
    if (pending_.count > 0) stamp(pending_);
    pending_.count = 0;
}

std::int64_t Stamper::take_loss(const TimedFrames& frames) {
    const StreamInfo& stream = *stream_;
    const std::int64_t at_input = std::max<std::int64_t>(0, frames.lost_total - declared_lost_);
    declared_lost_ += at_input;
    std::int64_t lost = at_rate(at_input, stream.input_rate_hz, stream.rate_hz);
    if (at_input > 0) lost = std::max<std::int64_t>(lost, 1);

    if (end_ && stream.port != Port::events) {
        // On a new grid no frame can be said to be missing, but samples can be in none.
        const std::int64_t end = end_->is_on_grid ? end_->next_frame : std::max(end_->next_frame, end_->next_sample);
        const std::int64_t hole = std::max<std::int64_t>(0, frames.first_sample - end);
        // Resampling and beams leave out the audio on either side of a gap too.
        const bool is_delayed_audio = stream.port == Port::audio && stream.delay.most_samples(0) > 0;
        if (lost == 0 || is_delayed_audio) lost = hole;
    }
    const std::int64_t next_frame = frames.next_sample(stream.hop);
    // An interval's look-ahead is heard, but not measured.
    end_ = End{next_frame, next_frame + (stream.basis == Basis::interval ? 0 : stream.span - stream.hop)};
    lost_total_ += lost;
    return lost;
}

std::optional<StampedEvent> Stamper::stamp_event(const Event* event) {
    if (event == nullptr) return std::nullopt;
    if (!event->has_ended) event_ids_[event->watch] = events_++;
    const std::vector<std::string>& labels = stream_->events.value().labels;
    StampedEvent stamped{*event, event_ids_[event->watch], labels.empty() ? "" : labels[event->watch]};
    if (name_clip_) name_clip_(*stream_, stamped);
    return stamped;
}

void Stamper::stamp(const TimedFrames& frames) {
    // A correction of the sample clock can be larger than a short hop. Events may start in any order.
    const std::int64_t mono_ns =
        frames.timing.mono_ns_of(frames.first_sample, stream_->input_rate_hz, stream_->rate_hz);
    last_mono_ns_ = stream_->port == Port::events ? mono_ns : std::max(last_mono_ns_, mono_ns);
    const std::int64_t lost_samples = take_loss(frames);
    std::int64_t time_ns = last_mono_ns_ + frames.wall_ns;
    if (stream_->is_on_clock) {  // The clock may have been set since the interval began.
        time_ns = std::get<std::int64_t>(frames.cells[stream_->column("start_ns").value()]) +
                  stream_->first_sample * ns_per_s / stream_->rate_hz;
    }
    if (frames.event != nullptr) time_ns = frames.event->start_ns;
    sink_.take({.stream = stream_,
                .seq = seq_++,
                .first_sample = frames.first_sample,
                .hop = frames.hop(stream_->hop),
                .time_ns = time_ns,
                .mono_ns = last_mono_ns_,
                .lost_samples = lost_samples,
                .lost_total = lost_total_,
                .clipped_total = frames.clipped_total,
                .count = frames.count,
                .values = frames.values(),
                .cells = frames.cells,
                .event = stamp_event(frames.event)});
}

}  // namespace spectrad
