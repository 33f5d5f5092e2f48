// Only a Jetson enforces its rules for managed memory, so the real pipeline and ManagedBuffer run on a model of one.

#include <unistd.h>

#include <csignal>

#include "daemon/capture/memory_source.hpp"
#include "daemon/pipeline/pipeline.hpp"
#include "dsp/cpu/cpu_backend.hpp"
#include "dsp/nodes/audio/audio.hpp"
#include "dsp/nodes/beam/beam.hpp"
#include "dsp/reference/fft.hpp"
#include "tests/rigs/tegra_model.hpp"
#include "tests/support/audio.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/dice.hpp"
#include "tests/support/examples.hpp"

namespace spectrad::test {
namespace {

/// Managed memory as a first attempt would use it: with the attachment that it was allocated with, throughout.
class NaiveBuffer final : public SharedBuffer {
public:
    NaiveBuffer(ManagedCalls& calls, std::size_t bytes, Attachment attachment)
        : memory_(calls.allocate_managed(bytes, attachment)) {}
    void* host() const override { return memory_.get(); }

private:
    DeviceMemory memory_;
};

template <typename Buffer, typename... Extra>
TegraModel::MakeBuffer buffers_of(Extra... extra) {
    return [=](ManagedCalls& calls, std::size_t bytes) { return std::make_unique<Buffer>(calls, bytes, extra...); };
}

/// The one test that every way of owning slots is put to.
void run_on_tegra(const TegraModel::MakeBuffer& make_buffer, bool fuses = false) {
    const reference::Audio audio = reference::noise(24000, 4, 16, 1);
    const SpectrumSpec plain{512, 512, 128, Window::hann, Output::power};
    std::vector<StreamSpec> streams = streams_of_every_type(audio.rate_hz);
    streams.insert(streams.begin(), {"plain", plain});
    const GraphPlan plan = plan_of(audio, streams);
    TegraModel tegra{make_buffer, fuses};
    MemorySource source{plan.input, reference::encode(audio, plan.input.format)};
    std::vector<Frames> frames(plan.streams.size());
    Pipeline{tegra, plan_lossless(plan, 480)}.run(source, [&](const Delivery& delivery) {
        for (std::size_t index = 0; index < delivery.result.streams.size(); ++index) {
            add_frames(frames[index], plan.streams[index].info, delivery.result.streams[index]);
        }
    });
    EXPECT_GT(tegra.overlaps(), 0) << "the lanes never overlapped, so nothing was shown";
    EXPECT_TRUE(matches_reference(frames[0], plain, audio, {{0, 24000}}));
    for (std::size_t index = 0; index < frames.size(); ++index) {
        EXPECT_FALSE(frames[index].empty()) << plan.streams[index].info.name;
    }
}

using TegraRules = CpuOnly;

TEST_F(TegraRules, ManagedBuffersObeyThem) {
    for (const bool fuses : {false, true}) run_on_tegra(buffers_of<ManagedBuffer>(), fuses);
}

/// Some streams that share a framing and some that do not, in any order, so that launches are joined in every way.
std::vector<StreamSpec> shuffled_streams(Dice& dice) {
    MelSpec mel{256, 256, 64};
    mel.edges = Edges::none;
    mel.filters.bands = 8;
    mel.log = Logarithm::none;
    const std::vector<StreamKind> kinds{
        SpectrumSpec{256, 256, 64, Window::hann, Output::power},
        SpectrumSpec{256, 256, 64, Window::hann, Output::magnitude},
        SpectrumSpec{256, 256, 64, Window::hann, Output::power, Scale::none, 2},
        SpectrumSpec{512, 300, 100, Window::hann, Output::power},
        SpectrumSpec{100, 100, 50, Window::hann, Output::power},
        mel,
        BeamSpec{{{{0.1, 0, 0}, {-0.1, 0, 0}}}, {0, 90}, {0}, BeamMethod::superdirective},
        AudioSpec{}};
    std::vector<StreamSpec> streams;
    for (int index = dice.roll(1, 6); index > 0; --index) {
        streams.push_back({std::to_string(index), kinds[dice.roll(0, dice.flip() ? 1 : 7)]});
    }
    return streams;
}

TEST_F(TegraRules, JoinedLaunchesWriteWhatSeparateOnesDo) {
    const reference::Audio audio = reference::noise(4000, 2, 16, 1);
    TegraModel tegra{buffers_of<ManagedBuffer>(), /*fuses=*/true};
    for (unsigned seed = 0; seed < 30; ++seed) {
        Dice dice{seed};
        const GraphPlan plan = plan_of(audio, shuffled_streams(dice));
        const std::vector<Piece> pieces = dice.pieces(audio.samples(), 1);
        const GraphRun joined = run_graph(tegra, plan, audio, pieces);
        const GraphRun apart = run_graph(*make_cpu_backend(), plan, audio, pieces);
        for (std::size_t index = 0; index < plan.streams.size(); ++index) {
            const std::vector<float> due = values_in(apart.streams[index], {0, 4000});
            EXPECT_LE(reference::relative_error(values_in(joined.streams[index], {0, 4000}), {due.begin(), due.end()}),
                      float_tolerance)
                << "seed " << seed << ", stream " << index;
        }
    }
    EXPECT_GT(tegra.launcher().joined_frames, 0);
    EXPECT_GT(tegra.launcher().joined_beams, 0);
    EXPECT_GT(tegra.launcher().raw_reads, 0);
    EXPECT_GT(tegra.launcher().shared_transforms, 0);
}

TEST_F(TegraRules, PlainManagedMemoryFaults) {
    constexpr int faulted = 42;
    const auto run_naively = [] {
        static_cast<void>(std::signal(SIGSEGV, [](int /*signal*/) { _exit(faulted); }));
        run_on_tegra(buffers_of<NaiveBuffer>(Attachment::global));
    };
    EXPECT_EXIT(run_naively(), testing::ExitedWithCode(faulted), "");
}

TEST_F(TegraRules, MemoryLeftAttachedToTheHostIsRefused) {
    EXPECT_THROW(run_on_tegra(buffers_of<NaiveBuffer>(Attachment::host)), std::logic_error);
}

}  // namespace
}  // namespace spectrad::test
