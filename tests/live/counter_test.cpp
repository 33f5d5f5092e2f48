// Really passes 2^32 samples through a pipeline, which takes seconds only where it is neither emulated nor sanitized.

#include <algorithm>

#include "daemon/pipeline/ledger.hpp"
#include "dsp/nodes/spectrum/spectrum.hpp"
#include "tests/support/backends.hpp"
#include "tools/bench/local_link.hpp"

namespace spectrad::test {
namespace {

SUITE_ON_EVERY_BACKEND(Counting);

constexpr int batch_samples = 1 << 20;
constexpr std::int64_t past_32_bits = (std::int64_t{1} << 32) + batch_samples;
constexpr InputFormat input{1 << 20, 1, SampleFormat::s16_le};

/// A second of full scale for each read. One batch comes, then a long gap, and then as much audio.
class LongSource final : public Source {
public:
    InputFormat format() const override { return input; }
    bool is_live() const override { return false; }

    Read read(void* into, int max_samples) noexcept override {
        if (second_ == 1) {
            second_ += seconds;
            return {ReadStatus::overrun};
        }
        if (second_ > 2 * seconds) return {ReadStatus::end_of_input};
        std::fill_n(static_cast<std::int16_t*>(into), max_samples, -32768);
        return {ReadStatus::ok, max_samples, second_++ * ns_per_s};
    }

private:
    static constexpr std::int64_t seconds = past_32_bits / batch_samples;
    std::int64_t second_ = 0;
};

TEST_P(Counting, SamplesLossesAndClipsPass32Bits) {
    const SpectrumSpec spec{2, 2, batch_samples, Window::rectangular, Output::magnitude};
    const GraphPlan plan = resolve(input, {}, {{"s", spec}}).plan;
    LongSource source;
    Ledger ledger{plan};
    LocalLink link{plan.streams[0].info, batch_samples};
    std::optional<Message> last;
    Pipeline{backend(), plan_lossless(plan, batch_samples)}.run(source, [&](const Delivery& delivery) {
        ledger.record(delivery);
        if (delivery.batch.samples == 0) return;
        link.dispatcher().dispatch(delivery, ledger);
        last = link.subscriber().receive(60000);
    });
    ASSERT_TRUE(last.has_value());
    const Message& message = *last;
    EXPECT_EQ(ledger.counters().samples, past_32_bits + batch_samples);
    EXPECT_EQ(message.first_sample, 2 * past_32_bits);
    EXPECT_EQ(message.lost_total, past_32_bits);
    EXPECT_EQ(message.clipped_total, past_32_bits + batch_samples);
    EXPECT_EQ(message.mono_ns, 2 * past_32_bits / batch_samples * ns_per_s);
    EXPECT_EQ(message.values, (std::vector<float>{1, 0}));
}

}  // namespace
}  // namespace spectrad::test
