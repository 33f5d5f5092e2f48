#pragma once

#include <functional>
#include <string>

#include "tests/rigs/alsa_rig.hpp"
#include "tests/support/dice.hpp"
#include "tests/support/process.hpp"
#include "tests/support/witness.hpp"

namespace spectrad::test {

/// The test card, a daemon that captures from it, and a witness to all that the daemon publishes.
/// Its streams are `audio`, the averaged spectrum `steady`, and any more that are asked for.
class Station {
public:
    /// Returns while the daemon waits for the card, which has this fault.
    explicit Station(const BackendChoice& backend, Fault at_boot = Fault::unplug);

    /// Clears the card's fault, and listens until audio from so long afterwards has come.
    void recover(int ms = 50);
    /// Throws, with the daemon's log, if the condition has not come to hold within two minutes.
    void listen_until(const std::function<bool()>& condition);
    void await_state(const std::string& state);

    /// Returns once the daemon has taken or rejected the config. `more_streams` are members of a YAML flow map.
    void reload(const std::string& more_streams, double period_ms = 5);

    /// Brings on one fault or reload, chosen at random, and sees it through.
    void strike(Dice& dice);

    /// Stops the daemon, checks its last `_status` and the promised millisecond, and returns its counters.
    Json finish();

    AlsaRig card{Witness::audio(), SampleFormat::s32_le};
    Witness witness{card.state()};
    RunningDaemon daemon;

private:
    std::int64_t answered_reloads();

    std::string more_streams_;
    double period_ms_ = 5;
};

}  // namespace spectrad::test
