#include "dsp/nodes/shared/band_meter.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "dsp/schema/input.hpp"
#include "dsp/transforms/fast_size.hpp"

namespace spectrad {
namespace {

/// The high bands of an FFT that is so many times shorter, and the rest. Nothing if either would have none.
std::vector<TierLayout> split_tiers(const BandMeterSpec& spec, const TierLayout& whole, int shortening) {
    TierLayout high = whole;
    high.shortening = shortening;
    // It starts where every band has a value.
    const int step = whole.whole_size / std::gcd(whole.whole_size, 1024);
    high.first_sample = round_up(std::max(0, spec.look_ahead - (high.fft_size() - spec.part) / 2), step);
    const int margin = spec.look_ahead - high.first_sample;
    high.samples = spec.part + 2 * margin;
    high.fade = margin / 2;
    // With a band's bare look-ahead, a tone at the foot of its slope would show in it 80 dB down.
    constexpr int look_aheads = 4;
    const auto is_low = [&](const Band& band) { return band.look_ahead(spec.rate_hz) > high.fade / look_aheads; };
    high.first_band = static_cast<int>(std::count_if(spec.bands.begin(), spec.bands.end(), is_low));
    if (high.first_band == 0 || high.first_band == whole.end_band) return {};

    TierLayout low = whole;
    low.end_band = high.first_band;
    const BandEdge top = spec.bands[low.end_band - 1].high;
    // The filter's reach must lie well within the fade.
    const double most = std::min(SlowAudio::passed_share * spec.rate_hz / (top.hz + top.slope_hz), whole.fade / 256.0);
    while (2 * low.decimation <= most && low.fft_size() % 2 == 0) low.decimation *= 2;
    return {low, high};
}

/// Those whose FFTs have the fewest points in all.
std::vector<TierLayout> plan_tiers(const BandMeterSpec& spec) {
    const auto size = static_cast<int>(cheapest_size(spec.frame()));
    const TierLayout whole{0, static_cast<int>(spec.bands.size()), size, 1, 1, 0, spec.frame(), spec.look_ahead / 2};
    std::vector<TierLayout> best{whole};
    int fewest = size - size / 4;
    for (int shortening = 2; size % shortening == 0 && shortening <= 64; shortening *= 2) {
        const std::vector<TierLayout> tiers = split_tiers(spec, whole, shortening);
        if (tiers.empty() || tiers[0].fft_size() + tiers[1].fft_size() >= fewest) continue;
        best = tiers;
        fewest = tiers[0].fft_size() + tiers[1].fft_size();
    }
    return best;
}

int channels_per_chunk(const Processor& processor, int frame, int channels) {
    constexpr std::size_t bytes_per_point = 32;  // About what the frame and all its bands take.
    const auto fitting =
        static_cast<int>(std::max<std::size_t>(1, processor.chunk_bytes() / (bytes_per_point * frame)));
    return divide_up(channels, divide_up(channels, fitting));
}

}  // namespace

BandMeter::BandMeter(Processor& processor, const BandMeterSpec& spec)
    : look_ahead_(spec.look_ahead),
      frame_(spec.frame()),
      channels_(spec.channels()),
      bands_(static_cast<int>(spec.bands.size())),
      chunk_channels_(channels_per_chunk(processor, frame_, channels_)),
      rows_(processor, channels_ + 1,
            [&] {
                std::vector<int> rows(channels_ + 1);
                std::iota(rows.begin(), rows.end(), 0);
                return rows;
            }),
      offsets_db_(processor, spec.offsets_db),
      sums_(processor, spec.bands.size() * channels_ * energy_shares) {
    for (const TierLayout& layout : plan_tiers(spec)) {
        tiers_.emplace_back(processor, spec, layout, chunk_channels_);
        if (layout.decimation > 1) slow_.emplace(processor, channels_ + 1, frame_, layout.decimation);
    }
}

void BandMeter::warm_up(Processor& processor, HeardAudio& audio) {
    BorrowedQueue queue{processor};
    const DeviceArray<float> zeros{processor, max_channels};
    const AudioBlock sample{{zeros.data(), 1}, 0, 0, 1};
    audio.append(queue, &sample, 0, 1);
    add(queue, audio, 0, frame_ - 2 * look_ahead_);
    queue.wait();
}

void BandMeter::add(Queue& queue, const HeardAudio& audio, int skipped, int samples) {
    if (audio.is_silent()) return;
    const SlowAudio::Frame slow = slow_ ? slow_->update(queue, audio, rows_.data()) : SlowAudio::Frame{};
    const auto slice = [&](const BandTier& tier, int first, int rows) -> RingSlice {
        if (tier.layout().decimation > 1) return {slow.ring, rows_.data() + first, rows, slow.position};
        return {audio.ring(), rows_.data() + first, rows,
                audio.ring().wrap(audio.first_position() + tier.layout().first_sample)};
    };
    const bool is_whole = audio.is_whole();
    if (!std::exchange(was_whole_, is_whole) || !is_whole) {
        for (BandTier& tier : tiers_) tier.transform_window(queue, slice(tier, channels_, 1));
    }
    for (int first = 0; first < channels_; first += chunk_channels_) {
        const int channels = std::min(chunk_channels_, channels_ - first);
        for (BandTier& tier : tiers_) {
            tier.transform(queue, slice(tier, first, channels));
            tier.add_energies(queue, {.first_channel = first,
                                      .channels = channels,
                                      .from = static_cast<double>(look_ahead_ + skipped),
                                      .to = static_cast<double>(look_ahead_ + skipped + samples),
                                      .lag = tier.layout().decimation > 1 ? slow.lag : 0,
                                      .longest = tiers_.front().spectra(),
                                      .sums = sums_.data()});
        }
    }
}

void BandMeter::finish(Queue& queue, std::int64_t samples, float* out) {
    if (out == nullptr && slow_) slow_->restart();
    queue.run(LevelOp{.sums = sums_.data(),
                      .channels = channels_,
                      .bands = bands_,
                      .samples = static_cast<double>(samples),
                      .offsets_db = offsets_db_.data(),
                      .out = out});
}

}  // namespace spectrad
