#pragma once

#include <optional>
#include <vector>

#include "daemon/reading/told_event.hpp"
#include "tools/monitor/report.hpp"

namespace spectrad::monitor {

/// Some consecutive frames, as a page draws them.
struct Column {
    double time_s = 0;  ///< Unix time of its start.
    double duration_s = 0;
    bool follows_gap = false;
    bool is_clipped = false;
    std::size_t peak_plane = 0;  ///< Where its highest value was before thinning, if it has rows or is an image.
    std::size_t peak_bin = 0;
    std::vector<float> values;
    std::optional<ToldEvent> event;  ///< That its one message told of.
};

/// Makes at most 50 columns a second, of at most 1500 values. It takes maxima, never means, so a tone in one bin or a
/// click in one frame keeps its height. A column's values are:
///   a waveform   each channel's lowest sample, negated, and its highest
///   lanes        the highest of each
///   rows         the highest in each row of bins, of one plane or of all
///   classes      the index and the highest score of the best 24, of one plane or of all
///   sources      each slot's fields, all from the frame in which it was most active
///   an image     the highest in each of up to 128 x 128 blocks, with y rising; at most 12.5 of these a second
class Thinner {
public:
    Thinner(const Description& stream, std::optional<std::size_t> plane);

    /// Row r has the bins from edges[r] to before edges[r + 1]. Empty for a stream without rows or blocks.
    const std::vector<std::size_t>& edges() const { return edges_; }
    /// The same along an image's y. Empty for any other stream.
    const std::vector<std::size_t>& y_edges() const { return y_edges_; }
    std::size_t width() const;

    /// Returns the columns that this message completes. The stream must describe it.
    std::vector<Column> take(const Message& message);

    /// Some frames as one column, with no time. Not for a thinner that takes messages.
    Column thin(std::initializer_list<const float*> frames);

private:
    void begin_column();
    Column end_column();
    void add_frame(const float* frame);
    void add_rows(const float* values, std::size_t plane, float* rows);
    void add_sources(const float* frame);

    const Description& stream_;
    std::optional<std::size_t> plane_;
    std::vector<std::size_t> edges_;
    std::vector<std::size_t> y_edges_;
    Column open_;
    std::int64_t open_frames_ = 0;
    float open_peak_ = 0;
    std::string run_;
    std::uint64_t next_sample_ = 0;
    std::int64_t clipped_total_ = 0;
};

}  // namespace spectrad::monitor
