#include "daemon/sinks/zmq/keeper.hpp"

#include <fmt/core.h>

#include "daemon/common/descriptors.hpp"
#include "daemon/common/future.hpp"

namespace spectrad {
namespace {

constexpr std::int64_t check_interval_ns = 500 * ns_per_ms;
/// Each time that a socket file is deleted, an outlet that keeps its subscribers keeps a descriptor too.
constexpr std::size_t max_listeners = 64;
/// For a connection while it is being turned away, or one that is yet to be dialled.
constexpr int passing_descriptors = 1;

const char* const more_descriptors = "raise `ulimit -Hn`, or the service's LimitNOFILE";

std::string action_of(const EndpointSettings& settings) {
    return (settings.dials_out ? "connect to " : "bind ") + settings.address.text();
}

std::unique_ptr<BindPoint> point_of(const EndpointSettings& settings) {
    if (settings.dials_out) return nullptr;
    return settings.address.is_tcp() ? tcp_point(settings.address) : ipc_point(settings.address);
}

}  // namespace

Keeper::Keeper(const EndpointSettings& settings, const QueueSize& queue)
    : settings_(settings), queue_(queue), point_(point_of(settings)) {
    close_outlet();
    try {
        open();
    } catch (const AddressAway& error) {
        enter(State::unbound, error.what());
    }
}

template <typename Step>
void Keeper::attempt(const Step& step) {
    next_check_ns_ = mono_now_ns() + check_interval_ns;
    try {
        step();
    } catch (const std::exception& error) {
        enter(outlet_ ? State::unreachable : State::unbound, error.what());
    }
}

void Keeper::reopen() {
    close_outlet();
    attempt([this] { open(); });
}

void Keeper::tend() {
    if (outlet_) tend_outlet();
    if (mono_now_ns() >= next_check_ns_) attempt([this] { check(); });
    news_.tend();
}

void Keeper::tend_outlet() {
    try {
        outlet_->tend(settings_.curve);
    } catch (const zmq::error_t& error) {
        close_outlet();
        return enter(State::unbound, complaint(error));
    }
    if (settings_.dials_out) follow_dialler();
}

void Keeper::check() {
    retiring_.remove_if(is_ready<void>);
    if (state_ == State::unbound) return open();
    if (!point_) return;
    if (!point_->is_held()) return rebind();
    if (outlet_->listeners() > 1 && !outlet_->has_subscribers()) return reopen();
    if (!outlet_->take_refusal() && (state_ != State::full || has_room_for_connection())) {
        return enter(State::serving, {});
    }
    enter(State::full, fmt::format("{} is turning new subscribers away: the limit of {} open files is nearly reached; "
                                   "close some connections, or {}",
                                   settings_.address.text(), descriptor_limit(), more_descriptors));
}

void Keeper::open() {
    require_descriptors(descriptors_of(settings_));  // ZeroMQ aborts if it runs out while it starts its threads.
    FileDescriptor listener = point_ ? point_->listen() : FileDescriptor{};
    try {
        auto outlet = std::make_unique<Outlet>(settings_, queue_.messages);
        if (point_) outlet->accept_from(std::move(listener), settings_.address);
        outlet_ = std::move(outlet);
    } catch (const zmq::error_t& error) {
        throw std::runtime_error(complaint(error));
    }
    reservation_.set(passing_descriptors);
    enter(point_ ? State::serving : State::dialling, {});
}

void Keeper::rebind() {
    if (trouble_.empty()) {
        enter(State::unreachable, fmt::format("{} has {}", settings_.address.text(),
                                              settings_.address.is_tcp() ? "been renumbered" : "lost its socket file"));
    }
    // Connections outlive their socket file, but not their IP address.
    if (!settings_.address.is_tcp() && outlet_->has_subscribers() && outlet_->listeners() < max_listeners) {
        require_descriptors(2);
        outlet_->accept_from(point_->listen(), settings_.address);
        enter(State::serving, {});
    } else {
        outlet_->close(/*linger_ms=*/0);
        close_outlet();
        open();
    }
}

/// Endpoints may draw on half of the spare descriptors. The rest are for the sound card.
void Keeper::require_descriptors(int count) const {
    if (has_free_descriptors(count + spare_descriptors() / 2)) return;
    throw std::runtime_error(
        fmt::format("cannot {}: too many files are open; {}", action_of(settings_), more_descriptors));
}

std::string Keeper::complaint(const zmq::error_t& error) const {
    return fmt::format("cannot {}: {}; check the address under publish", action_of(settings_), error.what());
}

void Keeper::close_outlet() {
    reservation_.set(passing_descriptors + descriptors_of(settings_));
    // One that dials out may be held up by a name look-up, and has no address to give back.
    if (outlet_ && settings_.dials_out) {
        retiring_.push_back(std::async(std::launch::async, [old = std::move(outlet_)]() mutable { old.reset(); }));
    }
    outlet_.reset();
    state_ = State::unbound;
}

void Keeper::follow_dialler() {
    const Dialler& dialler = *outlet_->dialler();
    if (dialler.is_connected()) return enter(State::serving, {});
    owes_good_news_ = true;
    enter(State::dialling, dialler.trouble());
}

void Keeper::enter(State state, const std::string& trouble) {
    state_ = state;
    // A new outlet that has yet to connect has not ended the trouble of the last.
    if (trouble != trouble_ && (state == State::serving || !trouble.empty())) {
        trouble_ = trouble;
        owes_good_news_ = true;
        if (!trouble.empty()) news_.post(log::Level::warning, trouble + ". Trying again");
    }
    if (state == State::serving && std::exchange(owes_good_news_, false)) {
        news_.post(log::Level::info, (settings_.dials_out ? "connected to " : "serving ") + settings_.address.text());
    }
}

}  // namespace spectrad
