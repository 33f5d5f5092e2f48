// Streams with the same framing.

#include "dsp/nodes/mel/mel.hpp"
#include "dsp/nodes/spectrum/spectrum.hpp"
#include "dsp/reference/fft.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/dice.hpp"

namespace spectrad::test {
namespace {

SUITE_ON_EVERY_BACKEND(Sharing);

class CountingLane final : public Lane {
public:
    CountingLane(Lane& inner, std::int64_t& ffts) : inner_(inner), ffts_(ffts) {}

    void begin_operations() override { inner_.begin_operations(); }
    void end_operations() override { inner_.end_operations(); }
    void wait() override { inner_.wait(); }

    void run(const Operation& operation) override {
        if (const auto* fft = std::get_if<FftOp>(&operation)) ffts_ += fft->count;
        inner_.run(operation);
    }

private:
    Lane& inner_;
    std::int64_t& ffts_;
};

/// Counts the signals that go through an FFT of another back end.
class CountingBackend final : public Backend {
public:
    explicit CountingBackend(Backend& inner) : inner_(inner), lanes_{{{inner.lane(0), ffts}, {inner.lane(1), ffts}}} {}

    Processor& processor() override { return inner_.processor(); }
    Lane& lane(int index) override { return lanes_.at(index); }
    std::unique_ptr<SharedBuffer> share(std::size_t bytes) override { return inner_.share(bytes); }

    std::int64_t ffts = 0;

private:
    Backend& inner_;
    std::array<CountingLane, lane_count> lanes_;
};

MelSpec mel_like(const SpectrumSpec& spectrum, int bands) {
    MelSpec mel{spectrum.fft_size, spectrum.window_size, spectrum.hop, spectrum.window};
    mel.edges = Edges::none;
    mel.drop_last_frame = false;
    mel.filters.bands = bands;
    mel.log = Logarithm::none;
    return mel;
}

TEST_P(Sharing, ChangesNoStreamsFrames) {
    for (unsigned seed = 0; seed < 30; ++seed) {
        Dice dice{seed};
        const SpectrumSpec base =
            seed % 2 == 0 ? dice.spectrum(256 << dice.roll(0, 2)) : dice.spectrum(dice.roll(200, 600));
        std::vector<StreamSpec> streams;
        for (int count = dice.roll(2, 9); count > 0; --count) {
            SpectrumSpec spec = base;
            spec.average = dice.roll(1, 2);
            spec.output = spec.average == 1 && dice.roll(0, 3) == 0 ? Output::complex : base.output;
            spec.scale = dice.choose<Scale>();
            spec.min_hz = dice.roll(0, 3000);
            MelSpec mel = mel_like(base, dice.roll(4, 20));
            if (dice.roll(0, 3) == 0) mel.edges = dice.choose<Edges>();
            streams.push_back({"s" + std::to_string(count), dice.flip() ? StreamKind{spec} : StreamKind{mel}});
        }
        const reference::Audio audio = reference::noise(9000, dice.roll(1, 4), 24, seed);
        const std::vector<Piece> pieces = dice.pieces(audio.samples(), dice.roll(0, 1));
        const GraphRun together = run_graph(backend(), plan_of(audio, streams), audio, pieces);

        for (std::size_t index = 0; index < streams.size(); ++index) {
            const Frames alone = run_graph(backend(), plan_of(audio, {streams[index]}), audio, pieces).streams[0];
            const std::vector<float> expected = values_in(alone);
            EXPECT_LE(reference::relative_error(values_in(together.streams[index]), {expected.begin(), expected.end()}),
                      float_tolerance)
                << "seed " << seed << ", stream " << index;
        }
    }
}

TEST_P(Sharing, TransformsEachFrameOnce) {
    const reference::Audio audio = reference::noise(48000, 2, 24, 1);
    const auto ffts_of = [&](const std::vector<StreamSpec>& streams) {
        CountingBackend counting{backend()};
        run_graph(counting, plan_of(audio, streams), audio, even_pieces(0, audio.samples(), 480));
        return counting.ffts;
    };
    const SpectrumSpec db{480, 480, 160};  // No kernel fuses this size.
    const SpectrumSpec power{480, 480, 160, Window::hann, Output::power};
    const SpectrumSpec other{480, 480, 160, Window::hamming};
    const std::int64_t alone = ffts_of({{"db", db}});
    const std::int64_t warm_up = alone - 2 * ((48000 - 480) / 160 + 1);
    ASSERT_LT(warm_up, alone / 10);
    EXPECT_EQ(ffts_of({{"db", db}, {"other", other}}), 2 * alone);
    EXPECT_LE(ffts_of({{"db", db}, {"other", other}, {"mel", mel_like(db, 20)}, {"power", power}}),
              2 * alone + 2 * warm_up);
}

TEST_P(Sharing, OutlivesAReloadThatTakesTheFirstStreamAway) {
    const reference::Audio audio = reference::noise(9000, 2, 24, 1);
    for (const int size : {400, 512}) {
        const SpectrumSpec complex{size, size, 100, Window::hann, Output::complex};
        const SpectrumSpec power{size, size, 100, Window::hann, Output::power};
        const GraphPlan before = plan_of(audio, {{"gone", complex}, {"kept", power}});
        const GraphPlan after = plan_of(audio, {{"new", mel_like(power, 20)}, {"kept", power}});
        EXPECT_TRUE(matches_reference(run_with_reload(backend(), before, after, audio, 450, 4500).at("kept"), power,
                                      audio, {{0, 9000}}));
    }
}

}  // namespace
}  // namespace spectrad::test
