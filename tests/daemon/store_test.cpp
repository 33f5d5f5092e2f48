#include <gtest/gtest.h>

#include <cstring>
#include <limits>
#include <random>

#include "daemon/common/clock.hpp"
#include "daemon/sinks/store/inbox.hpp"
#include "daemon/sinks/store/intake.hpp"
#include "daemon/store/reader.hpp"
#include "daemon/store/writer.hpp"
#include "tests/support/files.hpp"

namespace spectrad::test {
namespace {

class Store : public testing::Test {
protected:
    static std::shared_ptr<const storage::Stream> stream_of(int values) {
        StreamInfo info;
        info.rate_hz = 1;
        info.axes = {Axis::even("channel", values, 0, 1)};
        return std::make_shared<storage::Stream>(storage::Stream{"levels", stored_description(info)});
    }

    storage::FrameRow frame_at(std::int64_t start_ns) const {
        return {stream, {start_ns, start_ns + ns_per_s}, 1, 1, false, {}, std::string(sizeof(float), '\0')};
    }

    void write(std::vector<storage::Row> rows, const storage::Ageing& ageing) {
        std::deque<storage::Changes> changes{{{"run", "node"}, std::move(rows)}};
        while (writer.write(changes, changes.size(), changes.empty() ? storage::Ageing{0, ageing.trusted_ns} : ageing))
            changes.clear();
    }

    std::vector<std::int64_t> starts() const {
        std::vector<std::int64_t> all;
        storage::Reader{settings.path}.read_frames(
            "levels", storage::all_time,
            [&](const auto& /*layout*/, const TimedFrame& frame, auto /*id*/) { all.push_back(frame.start_ns); });
        return all;
    }

    static constexpr double day_s = 86400;
    static constexpr std::int64_t today_ns = 20000 * ns_per_day;

    const TempDirectory directory;
    const StoreSettings settings{directory.path("."), {}, 3, 100};
    const std::shared_ptr<const storage::Stream> stream = stream_of(1);
    storage::Writer writer{settings, "run"};
};

TEST_F(Store, TheViewReadsEveryKindOfFloatExactly) {
    using Limits = std::numeric_limits<float>;
    std::vector<float> values{
        0, -1, Limits::max(), Limits::lowest(), Limits::min(), -Limits::denorm_min(), Limits::min() / 3};
    std::mt19937 random{1};
    while (values.size() < 3000) {
        const auto bits = static_cast<std::uint32_t>(random());
        std::memcpy(&values.emplace_back(), &bits, sizeof bits);
        if (!std::isfinite(values.back())) values.pop_back();
    }
    write({storage::FrameRow{stream_of(3000),
                             {},
                             1,
                             1,
                             false,
                             {},
                             {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float)}}},
          {});
    std::size_t count = 0;
    for (auto rows = writer.database().query("SELECT channel, value FROM frames"); rows.next(); ++count) {
        EXPECT_EQ(rows.real(1), values.at(rows.integer(0)));
    }
    EXPECT_EQ(count, values.size());
}

TEST_F(Store, RowsGoWhenTheDaemonHasRunForKeepDaysWhateverTheirDates) {
    for (const std::int64_t date_ns : {today_ns, std::int64_t{5}, 3 * today_ns, today_ns + 1})
        write({frame_at(date_ns)}, {0.9 * day_s});
    EXPECT_EQ(starts().size(), 4U);
    write({}, {0.4 * day_s});
    EXPECT_EQ(starts(), (std::vector<std::int64_t>{5, today_ns + 1, 3 * today_ns}));
    write({}, {0.9 * day_s});
    EXPECT_EQ(starts(), (std::vector<std::int64_t>{today_ns + 1, 3 * today_ns}));
}

TEST_F(Store, TimeSwitchedOffCountsOnlyBetweenClocksThatAreTrusted) {
    write({frame_at(today_ns)}, {1, today_ns});
    write({frame_at(7)}, {1});  // A boot in 1970.
    write({}, {1, today_ns + 2 * ns_per_day});
    EXPECT_EQ(starts().size(), 2U);
    write({}, {1, today_ns + 4 * ns_per_day});
    EXPECT_EQ(starts(), std::vector<std::int64_t>{7});
}

TEST_F(Store, FramesWithOneStartAreAllReadAcrossPages) {
    write(std::vector<storage::Row>(20000, frame_at(today_ns)), {});
    EXPECT_EQ(starts().size(), 20000U);
}

TEST_F(Store, AFullInboxCountsWhatItShedsAndStillTakesTheEndOfAnEventThatBegan) {
    constexpr std::size_t too_much = std::size_t{1} << 30;
    Inbox inbox;
    StoreLosses losses;
    inbox.add(storage::EventRow{stream, 0, true, {}, 0}, 0, losses);
    inbox.add(frame_at(10 * ns_per_s), too_much, losses);
    inbox.add(frame_at(11 * ns_per_s), 0, losses);
    inbox.add(storage::EventRow{stream, 0, false, {}, 0}, 0, losses);
    for (const bool is_open : {true, false})
        inbox.add(storage::EventRow{stream, 1, is_open, {11 * ns_per_s, 13 * ns_per_s}, 0}, 0, losses);
    EXPECT_EQ(inbox.take().size(), 2U);
    EXPECT_EQ(std::pair(losses.frames, losses.events), std::pair(std::int64_t{2}, std::int64_t{1}));
    const std::vector<storage::GapRow> gaps = inbox.resume();
    ASSERT_EQ(gaps.size(), 1U);
    EXPECT_EQ(std::pair(gaps[0].time.start_ns, gaps[0].time.end_ns), std::pair(10 * ns_per_s, 13 * ns_per_s));
    inbox.add(frame_at(0), 0, losses);
    EXPECT_EQ(inbox.take().size(), 1U);
}

}  // namespace
}  // namespace spectrad::test
