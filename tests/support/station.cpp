#include "tests/support/station.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <csignal>
#include <iostream>

#include "daemon/common/clock.hpp"

namespace spectrad::test {
namespace {

std::string config(const std::string& more_streams, double period_ms) {
    return fmt::format(
        "input: {{device: rig, rate_hz: {}, channels: 2, period_ms: {}}}\n"
        "streams: {{audio: {{}}, steady: {}, {}}}",
        Witness::rate_hz, period_ms, Witness::spectrum_yaml(128, 3), more_streams);
}

std::string first_config(const AlsaRig& card, Fault at_boot) {
    card.set_fault(at_boot);
    return config({}, 5);
}

}  // namespace

Station::Station(const BackendChoice& backend, Fault at_boot) : daemon(backend, first_config(card, at_boot)) {
    await_state("waiting_for_device");
}

void Station::recover(int ms) {
    card.set_fault(Fault::none);
    const std::int64_t until_ns = mono_now_ns() + ms * ns_per_ms;
    listen_until([&] { return witness.heard_until_ns() >= until_ns; });
}

void Station::listen_until(const std::function<bool()>& condition) {
    const std::int64_t deadline_ns = mono_now_ns() + 120 * ns_per_s;
    while (!condition()) {
        if (mono_now_ns() > deadline_ns) throw std::runtime_error("waited in vain. The log:\n" + daemon.log());
        witness.take(daemon.receive());
    }
}

void Station::await_state(const std::string& state) {
    listen_until([&] { return !witness.last(status_topic).is_null() && witness.last(status_topic)["state"] == state; });
}

std::int64_t Station::answered_reloads() {
    const Json& counters = witness.last(status_topic)["counters"];
    return counters["reloads"].get<std::int64_t>() + counters["rejected_reloads"].get<std::int64_t>();
}

void Station::reload(const std::string& more_streams, double period_ms) {
    const std::int64_t before = answered_reloads();
    daemon.reload(config(more_streams, period_ms));
    listen_until([&] { return answered_reloads() > before; });
}

void Station::strike(Dice& dice) {
    const auto hold = [&](Fault fault, int ms) {
        card.set_fault(fault);
        sleep_ms(ms);
    };
    // Most are brief. The long ones outlast the card's ring, and the time after which a loss is believed at once.
    const int ms = dice.roll(0, 14) == 0 ? dice.roll(250, 700) : dice.roll(15, 60);
    switch (dice.roll(0, 10)) {
        case 0: hold(Fault::overrun, ms); break;
        case 1: hold(Fault::suspend, ms); break;
        case 2: hold(Fault::unplug, ms); break;
        case 3: hold(Fault::busy, ms); break;
        case 4: hold(Fault::errors, ms); break;
        case 5: hold(Fault::stall, ms); break;
        case 6: hold(Fault::pause, ms); break;
        case 7:
            daemon.signal(SIGSTOP);
            sleep_ms(ms);
            daemon.signal(SIGCONT);
            break;
        case 8:
            card.set_fault(dice.roll(0, 1) == 0 ? Fault::none : Fault::unplug);
            more_streams_ = dice.roll(0, 3) == 0 ? "" : "extra: " + Witness::spectrum_yaml(64 << dice.roll(0, 5));
            reload(more_streams_, period_ms_);
            break;
        case 9:
            period_ms_ = period_ms_ == 5 ? 4 : 5;
            reload(more_streams_, period_ms_);
            break;
        default:
            hold(Fault::stall, ms);
            hold(Fault::overrun, 10);
            reload("mistake: {}", period_ms_);
    }
    recover(dice.roll(30, 60));
}

Json Station::finish() {
    EXPECT_EQ(daemon.terminate(), 0) << daemon.log();
    await_state("stopped");
    Json counters = witness.last(status_topic)["counters"];
    EXPECT_EQ(counters["samples"], witness.samples());
    EXPECT_GE(counters["lost_samples"], witness.lost());  // A gap may be open still.
    EXPECT_LE(witness.worst_gap_error_ms(), 1);
    EXPECT_LE(witness.worst_time_error_ms(), 1);
    std::cout << fmt::format("{} gaps, off by {:.3f} ms at most, and times by {:.3f} ms\n", witness.gaps(),
                             witness.worst_gap_error_ms(), witness.worst_time_error_ms());
    return counters;
}

}  // namespace spectrad::test
