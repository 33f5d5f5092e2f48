#include "dsp/nodes/camera/imager.hpp"

namespace spectrad {
namespace {

constexpr int most_rounds = 16;

/// Two Hann windows that overlap by half are correlated by a sixth.
double independent_snapshots(const WindowLayout& windows) {
    return 1 + 1.9 * static_cast<double>(windows.interval - windows.window) / windows.window;
}

/// In units of the first channel's full scale, so that 1 is its level of a full-scale sine.
std::vector<double> gain_table(const ImagePlan& plan, const AudioInfo& audio) {
    const WindowLayout& windows = plan.windows;
    const double squares = window_sums(Window::hann, windows.window).squares;
    std::vector<double> gains;
    for (const AudioInfo::Channel& channel : audio.channels) {
        const double sensitivity = channel.calibration.full_scale / audio.calibration().full_scale;
        for (int bin = plan.first_bin; bin < plan.first_bin + plan.bins; ++bin) {
            const double in_band = std::min(plan.spec.max_hz / windows.bin_hz(), bin + 0.5) -
                                   std::max(plan.spec.min_hz / windows.bin_hz(), bin - 0.5);
            // One side of a spectrum has half of the power, and a sine's is a half.
            const double power = 4 * std::max(in_band, 0.0) / (squares * windows.window * windows.count);
            gains.push_back(std::sqrt(power) * sensitivity *
                            channel.calibration.response.correction_at(bin * windows.bin_hz()));
        }
    }
    return gains;
}

/// `convert(from_centroid_m, values)` turns a point's distance from each microphone into that one's value.
template <typename Convert>
std::vector<float> focus_table(const ImagePlan& plan, int stride, const Convert& convert) {
    const std::vector<Point>& microphones = plan.spec.geometry.microphones;
    const Point centroid = plan.spec.geometry.centroid();
    std::vector<float> table(microphones.size() * stride);
    std::vector<double> ranges_m(microphones.size());
    for (int index = 0; index < plan.points(); ++index) {
        const Point point{plan.x.at(index % plan.x.size), plan.y.at(index / plan.x.size), plan.spec.plane.z_m};
        for (std::size_t at = 0; at < ranges_m.size(); ++at) ranges_m[at] = distance(point, microphones[at]);
        convert(distance(point, centroid), ranges_m);
        for (std::size_t at = 0; at < ranges_m.size(); ++at)
            table[at * stride + index] = static_cast<float>(ranges_m[at]);
    }
    return table;
}

std::vector<float> detour_table(const ImagePlan& plan, int stride) {
    const double cycles_per_m = plan.windows.bin_hz() / plan.spec.geometry.speed_of_sound_m_s;
    return focus_table(plan, stride, [&](double from_centroid_m, std::vector<double>& values) {
        for (double& value : values) value = (value - from_centroid_m) * cycles_per_m;
    });
}

std::vector<float> amplitude_table(const ImagePlan& plan, int stride) {
    return focus_table(plan, stride, [](double from_centroid_m, std::vector<double>& values) {
        double squares = 0;
        for (double& value : values) {
            value = from_centroid_m / value;
            squares += value * value;
        }
        for (double& value : values) value /= squares;
    });
}

}  // namespace

int ImagePlan::rounds() const {
    if (spec.method != CameraMethod::clean_sc) return 0;
    // Past half of the snapshots, too little of a source is left to tell its level by.
    return std::min({most_rounds, static_cast<int>(spec.geometry.microphones.size()),
                     static_cast<int>(std::ceil(independent_snapshots(windows) / 2))});
}

Imager::Imager(const ImagePlan& plan, const BuildContext& context)
    : channels_(context.audio.channel_count()),
      first_bin_(plan.first_bin),
      bins_(plan.bins),
      points_(plan.points()),
      stride_(round_up(points_, int{Focus::lanes})),
      independent_(independent_snapshots(plan.windows)),
      rounds_(plan.rounds()),
      offset_db_(static_cast<float>(context.audio.calibration().full_scale_db())),
      gains_(context.processor, times_bins(channels_), [&] { return gain_table(plan, context.audio); }),
      detours_(context.processor, static_cast<std::size_t>(channels_) * stride_,
               [&] { return detour_table(plan, stride_); }),
      amplitudes_(context.processor, static_cast<std::size_t>(channels_) * stride_,
                  [&] { return amplitude_table(plan, stride_); }),
      snapshots_(context.processor, times_bins(channels_) * Snapshots::group),
      maps_(context.processor, times_bins(stride_)),
      covariances_(context.processor, rounds_ > 0 ? times_bins(channels_) * channels_ : 0),
      candidates_(context.processor, times_bins(SearchOp::shares)),
      components_(context.processor, times_bins(rounds_)) {}

void Imager::warm_up(Processor& processor) {
    const DeviceArray<Complex> silence{processor, static_cast<std::size_t>(first_bin_) + bins_};
    const DeviceArray<float> image{processor, static_cast<std::size_t>(points_)};
    BorrowedQueue queue{processor};
    for (int count = 1; count <= Snapshots::group; ++count) {  // Each has a kernel of its own.
        add(queue, {{silence.data(), 0}, 0, count, 0, /*ends_interval=*/true});
    }
    finish(queue, image.data());
    queue.wait();
}

void Imager::add(Queue& queue, const ArrayWindows::Run& run) {
    const int place = run.first % Snapshots::group;
    queue.run(SnapshotOp{.spectra = run.spectra,
                         .first_bin = first_bin_,
                         .gains = gains_.data(),
                         .place = place,
                         .windows = run.count,
                         .out = snapshots()});
    if (run.ends_interval || place + run.count == Snapshots::group)
        account(queue, place + run.count, run.first == place, nullptr);
}

void Imager::account(Queue& queue, int count, bool is_first, const Component* components) {
    queue.run(FocusOp{.snapshots = snapshots(),
                      .count = count,
                      .focus = focus(),
                      .is_first = is_first,
                      .components = components,
                      .maps = maps_.data()});
    if (rounds_ == 0) return;
    queue.run(CovarianceOp{.snapshots = snapshots(),
                           .count = count,
                           .is_first = is_first,
                           .components = components,
                           .covariances = covariances_.data()});
}

void Imager::finish(Queue& queue, float* out) {
    for (int round = 0; round < rounds_; ++round) {
        Component* const found = components_.data() + times_bins(round);
        const Component* const previous = round > 0 ? found - bins_ : nullptr;
        if (round > 0) account(queue, 1, /*is_first=*/false, previous);
        queue.run(SearchOp{
            .maps = maps_.data(), .bins = bins_, .stride = stride_, .previous = previous, .out = candidates_.data()});
        queue.run(PeelOp{.candidates = candidates_.data(),
                         .first = round > 0 ? components_.data() : nullptr,
                         .covariances = covariances_.data(),
                         .focus = focus(),
                         .out = snapshots(),
                         .components = found});
    }
    queue.run(ImageOp{.maps = maps_.data(),
                      .bins = bins_,
                      .stride = stride_,
                      .points = points_,
                      .components = components_.data(),
                      .rounds = rounds_,
                      .snapshots = static_cast<float>(independent_),
                      .offset_db = offset_db_,
                      .out = out});
}

}  // namespace spectrad
