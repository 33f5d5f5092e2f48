#include "tools/monitor/thinner.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "daemon/common/clock.hpp"
#include "daemon/common/statistics.hpp"
#include "daemon/reading/sources.hpp"

namespace spectrad::monitor {
namespace {

constexpr double least_column_s = 0.02;
constexpr double least_image_s = 0.08;
constexpr std::size_t most_blocks = 128;  // Along each side of an image.
constexpr double max_columns_per_message = 128;
constexpr std::size_t most_lanes = 1500;
constexpr std::size_t most_classes = 24;
constexpr double least_audio_samples = 32;  // At any rate, an envelope is too coarse to listen to.

/// All but the last are of one size.
std::vector<std::size_t> block_edges(const Description& stream, std::size_t cells) {
    if (stream.look != Description::Look::image) return {};
    const std::size_t size = (cells + most_blocks - 1) / most_blocks;
    std::vector<std::size_t> edges{0};
    while (edges.back() < cells) edges.push_back(std::min(cells, edges.back() + size));
    return edges;
}

/// A row of a spectrum is no wider than 1% of its bin's index or 1/600 of the whole, so one set of rows serves both
/// a logarithmic and a linear axis.
std::vector<std::size_t> edges_of(const Description& stream) {
    if (stream.look != Description::Look::rows) return block_edges(stream, stream.bins);
    const std::size_t widest = (stream.bins + 599) / 600;
    std::vector<std::size_t> edges{0};
    while (edges.back() < stream.bins) {
        const std::size_t width = stream.axes.back().name == "frequency" ? edges.back() / 100 : widest;
        edges.push_back(std::min(stream.bins, edges.back() + std::clamp<std::size_t>(width, 1, widest)));
    }
    return edges;
}

/// A lane is the highest at any shift.
std::size_t lane_floats(const Description& stream) {
    const Axis& last = stream.axes.back();
    return std::size_t{stream.is_complex ? 2U : 1U} * (last.name == "shift" ? last.size : 1);
}

float value_at(const float* values, std::size_t index, bool is_complex) {
    if (!is_complex) return values[index];
    const double real = values[2 * index];
    const double imaginary = values[2 * index + 1];
    return static_cast<float>(std::sqrt(real * real + imaginary * imaginary));
}

std::vector<float> best_classes(const std::vector<float>& scores) {
    std::vector<float> pairs;
    for (const std::size_t index : highest_of(scores, most_classes))
        pairs.insert(pairs.end(), {static_cast<float>(index), scores[index]});
    return pairs;
}

}  // namespace

Thinner::Thinner(const Description& stream, std::optional<std::size_t> plane)
    : stream_(stream), plane_(plane), edges_(edges_of(stream)), y_edges_(block_edges(stream, stream.planes)) {}

std::size_t Thinner::width() const {
    if (stream_.look == Description::Look::rows) return edges_.size() - 1;
    if (stream_.look == Description::Look::image) return (y_edges_.size() - 1) * (edges_.size() - 1);
    if (stream_.look == Description::Look::waveform) return 2 * stream_.planes;
    if (stream_.look == Description::Look::classes) return 2 * std::min(most_classes, stream_.bins);
    return std::min(most_lanes, stream_.frame_floats() / lane_floats(stream_));
}

std::vector<Column> Thinner::take(const Message& message) {
    if (stream_.has_events) {
        Column column;
        column.time_s = to_seconds(message.time_ns);
        column.values.assign(width(), message.values.front());
        column.event = read_event(Json::parse(message.header));
        return {column};
    }
    const auto rate_hz = static_cast<double>(message.rate_hz);
    const double frame_s = std::max(1.0, static_cast<double>(message.hop)) / rate_hz;
    const std::int64_t frames = message.shape.front();
    const double least_s = stream_.look == Description::Look::image ? least_image_s : least_column_s;
    const double column_frames = std::max({least_s / frame_s, static_cast<double>(frames) / max_columns_per_message,
                                           stream_.look == Description::Look::waveform ? least_audio_samples : 1});
    const double start_s = to_seconds(message.time_ns) + (static_cast<double>(message.span) / rate_hz - frame_s) / 2;

    std::vector<Column> columns;
    const auto close = [&] {
        open_.duration_s = static_cast<double>(std::exchange(open_frames_, 0)) * frame_s;
        columns.push_back(end_column());
    };

    // Unsigned, so that the arithmetic is defined whatever a header holds.
    const auto first_sample = static_cast<std::uint64_t>(message.first_sample);
    const bool is_same_run = message.run == run_;
    if (!run_.empty() && (!is_same_run || first_sample != next_sample_ || message.lost_samples > 0)) {
        if (open_frames_ > 0) close();
        open_.follows_gap = true;
    }
    const bool is_clipped = is_same_run && message.clipped_total > clipped_total_;
    run_ = message.run;
    clipped_total_ = message.clipped_total;
    next_sample_ = first_sample + static_cast<std::uint64_t>(frames) * static_cast<std::uint64_t>(message.hop);

    for (std::int64_t frame = 0; frame < frames; ++frame) {
        if (open_frames_++ == 0) {
            open_.time_s = start_s + static_cast<double>(frame) * frame_s;
            begin_column();
        }
        open_.is_clipped = open_.is_clipped || is_clipped;
        add_frame(&message.values[frame * stream_.frame_floats()]);
        if (static_cast<double>(open_frames_) >= column_frames) close();
    }
    return columns;
}

Column Thinner::thin(std::initializer_list<const float*> frames) {
    begin_column();
    for (const float* frame : frames) add_frame(frame);
    return end_column();
}

void Thinner::begin_column() {
    open_.values.assign(stream_.look == Description::Look::classes ? stream_.bins : width(), -INFINITY);
    open_peak_ = -INFINITY;
}

Column Thinner::end_column() {
    if (stream_.look == Description::Look::classes) open_.values = best_classes(open_.values);
    return std::exchange(open_, {});
}

void Thinner::add_frame(const float* frame) {
    if (stream_.look == Description::Look::sources) return add_sources(frame);
    if (stream_.look == Description::Look::lanes) {
        const std::size_t floats = lane_floats(stream_);
        for (float& lane : open_.values) {
            lane = std::max(lane, *std::max_element(frame, frame + floats));
            frame += floats;
        }
        return;
    }
    const std::size_t plane_floats = stream_.frame_floats() / stream_.planes;
    for (std::size_t plane = 0; plane < stream_.planes; ++plane) {
        const float* values = frame + plane * plane_floats;
        if (stream_.look == Description::Look::waveform) {
            open_.values[2 * plane] = std::max(open_.values[2 * plane], -*values);
            open_.values[2 * plane + 1] = std::max(open_.values[2 * plane + 1], *values);
        } else if (stream_.look == Description::Look::image) {
            add_rows(values, plane, &open_.values[plane / y_edges_[1] * (edges_.size() - 1)]);
        } else if (plane != plane_.value_or(plane)) {
            continue;
        } else if (stream_.look == Description::Look::classes) {
            for (float& score : open_.values) score = std::max(score, *values++);
        } else {
            add_rows(values, plane, open_.values.data());
        }
    }
}

void Thinner::add_sources(const float* frame) {
    for (std::size_t slot = 0; slot < open_.values.size() / SourceSlot::floats; ++slot) {
        const SourceSlot kept = SourceSlot::at(open_.values.data(), slot);
        const SourceSlot next = SourceSlot::at(frame, slot);
        if (kept.is_taken() && (!next.is_taken() || next.activity < kept.activity)) continue;
        std::copy_n(frame + slot * SourceSlot::floats, SourceSlot::floats, &open_.values[slot * SourceSlot::floats]);
    }
}

void Thinner::add_rows(const float* values, std::size_t plane, float* rows) {
    for (std::size_t row = 0; row + 1 < edges_.size(); ++row) {
        for (std::size_t bin = edges_[row]; bin < edges_[row + 1]; ++bin) {
            const float value = value_at(values, bin, stream_.is_complex);
            rows[row] = std::max(rows[row], value);
            if (value > open_peak_) {
                open_peak_ = value;
                open_.peak_plane = plane;
                open_.peak_bin = bin;
            }
        }
    }
}

}  // namespace spectrad::monitor
