#include "daemon/common/notice.hpp"

#include <gtest/gtest.h>

#include "daemon/common/clock.hpp"

namespace spectrad::test {
namespace {

TEST(LogAllowance, IsABurstAndThenALineAMinute) {
    LogAllowance allowance;
    int lines = 0;
    for (int second = 0; second < 3600; ++second) lines += allowance.take(second * ns_per_s) ? 1 : 0;
    EXPECT_EQ(lines, 10 + 59);
}

}  // namespace
}  // namespace spectrad::test
