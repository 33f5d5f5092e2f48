#include "dsp/nodes/tracks/votes.hpp"

#include <fmt/core.h>

#include "dsp/nodes/shared/array_shape.hpp"
#include "dsp/nodes/shared/array_windows.hpp"

namespace spectrad {
namespace {

constexpr std::size_t max_grid_size = 16384;
constexpr int vote_floats = sizeof(Vote) / sizeof(float);

struct VotesPlan {
    VotesPlan(const VotesSpec& spec, const AudioInfo& audio)
        : windows(WindowLayout::of(spec.geometry, audio, spec.interval_ms, speech_window_s, /*overlap=*/4)),
          shape(spec.geometry),
          first_bin(windows.bins_between(spec.min_hz, spec.max_hz).first),
          bins(windows.bins_between(spec.min_hz, spec.max_hz).second + 1 - first_bin),
          cycles_per_m(windows.bin_hz() / spec.geometry.speed_of_sound_m_s),
          // The nearest direction of the grid then errs by 0.3 rad RMS at most, and so fits by 0.9.
          grid_step(std::min(0.2, 0.42 / spread_rad(bins - 1))) {
        if (shape.grid_size(grid_step) <= max_grid_size) return;
        throw SpecError("max_hz",
                        fmt::format("an array so large would have to search {} directions, and the limit is {}; "
                                    "lower it, or check that the microphones are in metres",
                                    shape.grid_size(grid_step), max_grid_size));
    }

    /// The RMS phase across the array, in one of the `bins`, of a wave that runs along it.
    double spread_rad(int bin) const { return 2 * M_PI * (first_bin + bin) * cycles_per_m * shape.extents_m()[0]; }
    double window_step_s() const { return static_cast<double>(windows.interval) / windows.count / windows.rate_hz; }
    int directions() const { return round_up(static_cast<int>(shape.grid_size(grid_step)), int{Grid::lanes}); }

    /// The last direction fills the rows out.
    std::vector<double> grid_table() const {
        const std::vector<Point> grid = shape.grid(grid_step);
        std::vector<double> table;
        for (int axis = 0; axis < 3; ++axis) {
            for (const Point& direction : grid) table.push_back(direction[axis]);
            table.resize(static_cast<std::size_t>(axis + 1) * directions(), table.back());
        }
        return table;
    }

    /// A vote counts by the time and bandwidth that it stands for, and less where the array is small beside the wave.
    std::vector<double> bin_weights() const {
        std::vector<double> weights(bins);
        for (int bin = 0; bin < bins; ++bin) {
            weights[bin] = 2 * window_step_s() * windows.bin_hz() * std::cbrt(std::min(1.0, spread_rad(bin)));
        }
        return weights;
    }

    std::vector<Vector3> places(const Geometry& geometry) const {
        std::vector<Vector3> all;
        for (const Point& place : geometry.centred()) all.push_back(rounded(shape.to_own_axes(place), cycles_per_m));
        return all;
    }

    /// Along a short axis the step is held back, as its errors are larger.
    Vector3 inverse_moments(int channels) const {
        Point inverse{};
        for (int axis = 0; axis < shape.dimensions(); ++axis) {
            const double extent = shape.extents_m()[axis] * cycles_per_m;
            inverse[axis] = shape.scales()[axis] / (2 * M_PI * channels * extent * extent);
        }
        return rounded(inverse);
    }

    WindowLayout windows;
    ArrayShape shape;
    int first_bin;
    int bins;
    double cycles_per_m;  ///< In bin 1.
    double grid_step;
};

std::vector<float> evening_gains(const AudioInfo& audio) {
    std::vector<float> gains;
    for (const AudioInfo::Channel& channel : audio.channels) {
        const Calibration& own = channel.calibration;
        gains.push_back(own.is_sensor ? 1 : static_cast<float>(own.full_scale / audio.calibration().full_scale));
    }
    return gains;
}

class Voter final : public Analyzer {
public:
    Voter(const VotesSpec& spec, const BuildContext& context)
        : plan_(spec, context.audio),
          channels_(context.audio.channel_count()),
          windows_(plan_.windows, context),
          places_(context.processor, plan_.places(spec.geometry)),
          gains_(context.processor, evening_gains(context.audio)),
          grid_(context.processor, std::size_t{3} * plan_.directions(), [&] { return plan_.grid_table(); }),
          bin_weights_(context.processor, plan_.bins, [&] { return plan_.bin_weights(); }),
          memories_(context.processor, plan_.bins),
          onsets_(context.processor, cells_in(windows_.chunk())),
          fits_(context.processor, cells_in(windows_.chunk()) * plan_.directions()),
          supports_(context.processor, static_cast<std::size_t>(windows_.chunk() + 1) * plan_.directions()),
          votes_(context.processor, cells_in(plan_.windows.count)) {}

    void warm_up(Processor& processor) override {
        const DeviceArray<Complex> silence{processor, static_cast<std::size_t>(plan_.first_bin) + plan_.bins};
        const DeviceArray<float> frame{processor, static_cast<std::size_t>(frame_floats())};
        BorrowedQueue queue{processor};
        vote(queue, {silence.data(), 0}, 1, votes_.data());
        give(queue, frame.data());
        queue.wait();
    }

    void restart(std::int64_t first_sample) override {
        windows_.restart(first_sample);
        heard_ = 0;
    }

    /// The noise floors still hold.
    void resume(Queue& /*queue*/, std::int64_t first_sample, FrameOutput& /*out*/) override {
        windows_.restart(first_sample);
    }

    void process(Queue& queue, const AudioBlock& block, FrameOutput& out) override {
        while (const auto run = windows_.next(queue, block, plan_.windows.count)) {
            vote(queue, run->spectra, run->count, votes_.data() + cells_in(run->first));
            if (run->ends_interval) give(queue, out.add(run->interval_start, 1));
        }
    }

private:
    std::size_t cells_in(int windows) const { return static_cast<std::size_t>(windows) * plan_.bins; }

    int frame_floats() const { return static_cast<int>(cells_in(plan_.windows.count)) * vote_floats; }

    void give(Queue& queue, float* out) const {
        queue.run(copy_rows(reinterpret_cast<float*>(votes_.data()), 0, out, 0, 1, frame_floats()));
    }

    void vote(Queue& queue, const Spectra& spectra, int windows, Vote* out) {
        constexpr double smoothing_s = 0.08;
        constexpr double floor_rise_db_per_s = 3;
        constexpr double support_s = 0.3;
        const double step_s = plan_.window_step_s();
        const Cells cells{spectra, windows, channels_, plan_.first_bin, plan_.bins, places_.data(), gains_.data()};
        const Grid grid{grid_.data(), plan_.directions()};
        float* const supports = supports_.data() + grid.size;
        queue.run(OnsetOp{.cells = cells,
                          .heard = heard_,
                          .smoothing = static_cast<float>(1 - std::exp(-step_s / smoothing_s)),
                          .rise = static_cast<float>(std::pow(10, floor_rise_db_per_s * step_s / 10)),
                          .memories = memories_.data(),
                          .out = onsets_.data()});
        queue.run(FitOp{.cells = cells, .onsets = onsets_.data(), .grid = grid, .out = fits_.data()});
        queue.run(SupportOp{.windows = windows,
                            .bins = plan_.bins,
                            .directions = grid.size,
                            .onsets = onsets_.data(),
                            .fits = fits_.data(),
                            .decay = static_cast<float>(std::exp(-step_s / support_s)),
                            .is_first = heard_ == 0,
                            .latest = supports_.data(),
                            .out = supports});
        queue.run(VoteOp{.cells = cells,
                         .onsets = onsets_.data(),
                         .grid = grid,
                         .fits = fits_.data(),
                         .supports = supports,
                         .inverse_moments = plan_.inverse_moments(channels_),
                         .scales = rounded(plan_.shape.scales()),
                         .dimensions = plan_.shape.dimensions(),
                         .bin_weights = bin_weights_.data(),
                         .out = out});
        heard_ = std::min(heard_ + windows, 1 << 20);
    }

    VotesPlan plan_;
    int channels_;
    ArrayWindows windows_;
    DeviceArray<Vector3> places_;
    DeviceArray<float> gains_;
    DeviceArray<float> grid_;
    DeviceArray<float> bin_weights_;
    DeviceArray<OnsetOp::Memory> memories_;
    DeviceArray<Onset> onsets_;
    DeviceArray<float> fits_;
    DeviceArray<float> supports_;  ///< The latest, and then those of a run's windows.
    DeviceArray<Vote> votes_;      ///< Of the interval so far, which may take several batches.
    int heard_ = 0;
};

}  // namespace

VotesSpec VotesSpec::for_array(const Geometry& geometry) {
    constexpr double most_wavelengths = 6;  // Across the array. The search grows as the square of this.
    constexpr double most_spread_rad = 14;  // Then a whole sphere is within the limit.
    VotesSpec spec{geometry};
    if (geometry.crossing_s() == 0) return spec;
    const ArrayShape shape{geometry};
    const double highest_hz =
        std::min(most_wavelengths / geometry.crossing_s(),
                 most_spread_rad * geometry.speed_of_sound_m_s / (2 * M_PI * shape.extents_m()[0]));
    if (highest_hz >= spec.max_hz) return spec;
    spec.min_hz = std::floor(highest_hz * spec.min_hz / spec.max_hz);
    spec.max_hz = std::ceil(highest_hz);
    return spec;
}

StreamInfo VotesSpec::describe(const Inputs& inputs) const {
    const VotesPlan plan{*this, inputs.audio};
    StreamInfo info = plan.windows.describe();
    info.slack = 0;  // What steers a beam must be on time.
    info.axes = {Axis::even("vote", plan.windows.count * plan.bins, 0, 1), Axis::even("field", vote_floats, 0, 1)};
    return info;
}

std::unique_ptr<Analyzer> VotesSpec::build(const BuildContext& context) const {
    return std::make_unique<Voter>(*this, context);
}

}  // namespace spectrad
