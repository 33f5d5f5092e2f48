#pragma once

#include <gtest/gtest.h>

#include <map>
#include <string>
#include <vector>

#include "dsp/graph/graph.hpp"
#include "dsp/nodes/mel/mel.hpp"
#include "dsp/nodes/spectrum/spectrum.hpp"
#include "dsp/reference/samples.hpp"

namespace spectrad::test {

/// A float32 FFT errs by 1e-7 to 5e-7 of the signal, and squaring adds half as much again.
constexpr double float_tolerance = 1e-6;

/// Three float32 transforms, and a sum over partitions and channels whose rounding grows as its root.
constexpr double filter_tolerance = 2e-6;

reference::Audio sine(int samples, double hz, double amplitude);

/// Each mono recording as a channel. They have one rate and length.
reference::Audio side_by_side(const std::vector<reference::Audio>& channels);

/// A full-scale sine on each channel.
reference::Audio tone_on_each_channel(const std::vector<double>& tones_hz, int rate_hz, int samples,
                                      double phase = 0.3);

/// Through libsndfile, but through none of our code.
reference::Audio load_audio(const std::string& path);

/// The listed channels, in that order.
reference::Audio pick(const reference::Audio& audio, const std::vector<int>& channels);

/// Frames, by the sample that they start at.
using Frames = std::map<std::int64_t, std::vector<float>>;

void add_frames(Frames& frames, const StreamInfo& stream, const std::vector<FrameBlock>& blocks);

/// Some consecutive samples.
struct Piece {
    std::int64_t first_sample;
    int samples;
};

/// `first_sample` onwards, in pieces of `size` and a shorter last one.
std::vector<Piece> even_pieces(std::int64_t first_sample, std::int64_t samples, int size);

/// The same for each run. What lies between the runs is a gap.
std::vector<Piece> even_pieces(const std::vector<Piece>& runs, int size);

/// Joins pieces that touch.
std::vector<Piece> unbroken_runs(const std::vector<Piece>& pieces);

reference::Audio part_of(const reference::Audio& audio, Piece piece);

/// The values of all the frames, in order.
std::vector<float> values_in(const Frames& frames);

/// Those of the frames that start within the piece.
std::vector<float> values_in(const Frames& frames, Piece piece);

struct GraphRun {
    std::vector<Frames> streams;
    std::vector<ChannelStats> channels;
    std::map<std::int64_t, float> coverage{};  ///< By frame, of the one stream that has it.
    std::int64_t saturated = 0;
};

/// Of an input that starts with Unix time, and keeps to its rate.
inline WallClock nominal_clock(int rate_hz) {
    return {0, 0, 1e9 / rate_hz};
}

/// Submits each piece of the audio as a batch, keeping both lanes busy. Samples in no piece are a gap.
GraphRun run_graph(Backend& backend, const GraphPlan& plan, const reference::Audio& audio,
                   const std::vector<Piece>& pieces);

/// Swaps graphs before sample `swap_at`, which starts a batch. A stream that changes has only its later frames.
std::map<std::string, Frames> run_with_reload(Backend& backend, const GraphPlan& before, const GraphPlan& after,
                                              const reference::Audio& audio, int batch_samples, std::int64_t swap_at);

/// The plan of streams over audio that arrives in `format`. The streams must fit.
GraphPlan plan_of(const reference::Audio& audio, const std::vector<StreamSpec>& streams,
                  SampleFormat format = SampleFormat::s32_le, const std::vector<double>& full_scale_db_spl = {});

/// The same for floats, with a calibration for each channel or none.
GraphPlan plan_with(const reference::Audio& audio, const std::vector<StreamSpec>& streams,
                    const std::vector<Calibration>& calibrations = {});

/// The frames of one stream, over all of the audio.
Frames frames_of(Backend& backend, const reference::Audio& audio, const StreamSpec& stream, int batch_samples = 480);

/// Whether there are frames, as many as expected, and every value is within `tolerance`.
testing::AssertionResult are_near(const Frames& frames, const std::vector<std::vector<double>>& expected,
                                  double tolerance);

/// Whether these are exactly the frames that lie wholly within the pieces, each within `tolerance` of the reference.
testing::AssertionResult matches_reference(const Frames& frames, const SpectrumSpec& spec,
                                           const reference::Audio& audio, const std::vector<Piece>& pieces,
                                           double tolerance = float_tolerance);

/// Whether these are all the frames of the audio, each near the reference.
testing::AssertionResult matches_reference(const Frames& frames, const MelSpec& spec, const reference::Audio& audio);

}  // namespace spectrad::test
