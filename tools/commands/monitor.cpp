#include <fmt/format.h>

#include "daemon/common/clock.hpp"
#include "daemon/common/descriptors.hpp"
#include "daemon/common/log.hpp"
#include "daemon/service/signals.hpp"
#include "daemon/service/systemd.hpp"
#include "protocol/address.hpp"
#include "tools/commands/commands.hpp"
#include "tools/monitor/listen_address.hpp"
#include "tools/monitor/routes.hpp"

namespace spectrad {

int monitor_command(const MonitorOptions& options) {
    monitor::ListenAddress address{options.listen};
    std::optional<monitor::History> history;
    if (options.store) {
        monitor::check_store(*options.store);
        history = {*options.store, options.clips};
    }
    std::vector<std::string> endpoints = options.endpoints;
    for (std::string& endpoint : endpoints) endpoint = Address{endpoint}.text();  // Two spellings are one endpoint.
    const auto with_queue = [&](int messages) {
        SubscriberOptions subscriber = options.keys.subscriber_options();
        subscriber.queue_messages = messages;
        return subscriber;
    };

    raise_descriptor_limit();
    const Signals signals;
    monitor::Fleet fleet{endpoints};
    monitor::Views views;
    // Two feeds, so that a heavy stream on show cannot delay a status. Its backlog waits in the publisher's queue.
    const monitor::Feed fleet_feed{endpoints, with_queue(64), fleet};
    const monitor::Feed view_feed{endpoints, with_queue(4), views};

    const bool is_local = monitor::is_loopback_host(address.host);
    const auto refused_messages = [&] { return fleet_feed.refused_messages() + view_feed.refused_messages(); };
    // Each feed may have yet to connect to each endpoint, and makes a new socket before it closes one that was lost.
    const int spare_descriptors = 2 * static_cast<int>(endpoints.size()) + 16;
    const monitor::Http http{address.listen(), monitor::Routes{fleet, views, refused_messages, is_local, history},
                             spare_descriptors};
    const std::string url = "http://" + address.host_and_port() + "/";
    if (!is_local)
        log::warn("anyone who can reach {} can see these streams{}: it has no password", url,
                  options.clips ? ", and hear the clips" : "");
    log::info("showing {} at {}", fmt::format("{}", fmt::join(endpoints, ", ")), url);
    Systemd::ready();
    while (signals.take() == 0) sleep_ms(50);
    Systemd::stopping();
    return 0;
}

}  // namespace spectrad
