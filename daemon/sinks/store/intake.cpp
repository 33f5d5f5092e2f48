#include "daemon/sinks/store/intake.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "daemon/common/clock.hpp"
#include "daemon/common/text.hpp"
#include "daemon/sinks/description.hpp"
#include "daemon/store/summary.hpp"

namespace spectrad {

std::string stored_description(const StreamInfo& stream) {
    Json description = describe_stream(stream);
    description.erase("revision");
    return to_text(description);
}

double stored_bytes_per_day(const StreamInfo& stream, int batch_samples) {
    constexpr double page_bytes = 4096;
    constexpr double row_bytes = 36;
    constexpr double index_bytes = 23;
    constexpr double extra_bytes = 30;
    constexpr double summary_bytes = 90;
    const double frames = stream.port == Port::audio ? stream.usual_frames(batch_samples) : 1;
    double bytes = row_bytes + frames * static_cast<double>(stream.frame_bytes());
    for (const Column& column : stream.columns) bytes += is_usual_column(column.name) ? 0 : extra_bytes;
    // Whole rows share a page. Of a longer one, what does not fill further pages does.
    const double shared = bytes < page_bytes ? bytes : std::max(std::fmod(bytes, page_bytes), page_bytes / 8);
    const double on_disk = std::floor(bytes / page_bytes) * page_bytes + page_bytes / std::floor(page_bytes / shared);
    double each_second = (on_disk + index_bytes) * stream.frames_per_second() / frames;
    for (const std::int64_t grain_ns : storage::grains_ns) {
        if (!storage::is_summarised(1 / stream.frames_per_second(), stream.frame_floats(), grain_ns)) continue;
        each_second +=
            (summary_bytes + 2.0 * sizeof(float) * static_cast<double>(stream.frame_floats())) / to_seconds(grain_ns);
    }
    return each_second * 86400;
}

void Intake::follow(const std::vector<std::string>& names, const std::vector<StreamInfo>& streams,
                    const PipelinePlan& plan) {
    // Sample numbers at another rate do not follow on.
    if (std::exchange(rate_hz_, plan.graph.input.rate_hz) != rate_hz_) next_sample_.reset();
    std::map<std::string, Track> earlier = std::exchange(tracks_, {});
    for (const StreamInfo& stream : streams) {
        if (std::count(names.begin(), names.end(), stream.name) == 0) continue;
        Track& track = tracks_[stream.name] = std::move(earlier[stream.name]);
        track.is_announced = false;
        const std::string description = stored_description(stream);
        if (track.stored && track.stored->description == description && track.revision == stream.revision) continue;
        track.stored = std::make_shared<storage::Stream>(storage::Stream{stream.name, description});
        track.revision = stream.revision;
        track.clip_marks.reset();
        if (stream.has_grid() && !stream.column("clipped"))
            track.clip_marks.emplace(stream, plan.graph.input, plan.batch_samples);
    }
}

void Intake::rewind() {
    next_sample_ = heard_until_ns_ = std::nullopt;
    for (auto& [name, track] : tracks_) {
        track.end_ns.reset();
        if (track.clip_marks) track.clip_marks->forget();
    }
}

void Intake::hear(const Delivery& delivery) {
    const Batch& batch = delivery.batch;
    if (batch.samples == 0 || tracks_.empty()) return;
    pace_ = batch.timing.ns_per_sample * rate_hz_ / ns_per_s;
    const TimeSpan time{batch.clock().unix_ns_of(batch.first_sample),
                        batch.clock().unix_ns_of(batch.first_sample + batch.samples)};
    const bool follows_gap = heard_until_ns_ && next_sample_ != batch.first_sample;
    if (follows_gap)
        sink_.take_item(
            storage::GapRow{std::nullopt, {std::min(*heard_until_ns_, time.start_ns), time.start_ns}, "input"});
    next_sample_ = batch.first_sample + batch.samples;
    heard_until_ns_ = time.end_ns;
    sink_.note_heard(time);
    for (auto& [name, track] : tracks_) {
        if (!std::exchange(track.is_announced, true)) sink_.take_item(storage::StreamRow{track.stored});
        track.follows_gap = track.follows_gap || follows_gap;
        if (track.clip_marks)
            track.clip_marks->note({delivery.raw, batch.first_sample, batch.samples}, delivery.result.channels);
    }
}

void Intake::take(const Record& record) {
    const auto found = tracks_.find(record.stream->name);
    if (found == tracks_.end()) return;
    Track& track = found->second;
    if (!record.event) return take_frames(record, track);
    const StampedEvent& event = *record.event;
    sink_.take_item(storage::EventRow{track.stored, event.id, !event.has_ended, timed(event), event.suppressed});
}

void Intake::take_frames(const Record& record, Track& track) {
    const int at_once = record.stream->port == Port::audio ? record.stream->rate_hz : 1;
    for (int first = 0; first < record.count; first += at_once) {
        storage::FrameRow row = row_of(record, track, first, std::min(at_once, record.count - first));
        const bool follows_loss = first == 0 && record.lost_samples > 0;
        if (follows_loss && !std::exchange(track.follows_gap, false) && track.end_ns &&
            *track.end_ns < row.time.start_ns) {
            sink_.take_item(storage::GapRow{record.stream->name, {*track.end_ns, row.time.start_ns}, "stream"});
        }
        track.end_ns = row.time.end_ns;
        sink_.take_item(std::move(row));
    }
}

storage::FrameRow Intake::row_of(const Record& record, Track& track, int first, int count) const {
    const StreamInfo& stream = *record.stream;
    // A frame stands for the hop around its middle.
    const auto margin = static_cast<double>(stream.span - stream.hop) / 2;
    const auto time_of = [&](std::int64_t frame) {
        return record.time_ns +
               std::llround((margin + static_cast<double>(frame * record.hop)) * pace_ * ns_per_s / stream.rate_hz);
    };
    const char* values = static_cast<const char*>(record.values) + first * stream.frame_bytes();
    storage::FrameRow row{track.stored, {time_of(first), time_of(first + count)}, count, 1, false,
                          {},           {values, count * stream.frame_bytes()}};
    if (track.clip_marks) {
        row.is_clipped =
            track.clip_marks->take_until(record.first_sample + std::llround(margin) + (first + count) * record.hop);
    }
    std::string extras;
    for (std::size_t index = 0; index < stream.columns.size(); ++index) {
        const std::string& name = stream.columns[index].name;
        const Cell& cell = record.cells[first * stream.columns.size() + index];
        if (name == "start_ns") row.time.start_ns = std::get<std::int64_t>(cell);
        if (name == "end_ns") row.time.end_ns = std::get<std::int64_t>(cell);
        if (name == "coverage") row.coverage = std::get<float>(cell);
        if (name == "clipped") row.is_clipped = std::get<std::int64_t>(cell) != 0;
        if (!is_usual_column(name))
            extras += ",\"" + name + "\":" + std::visit([](auto value) { return json_number(value); }, cell);
    }
    if (!extras.empty()) row.extras = "{" + extras.substr(1) + "}";
    return row;
}

}  // namespace spectrad
