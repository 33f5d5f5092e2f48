#pragma once

#include <memory>
#include <optional>

#include "daemon/service/archive.hpp"
#include "daemon/service/input.hpp"
#include "daemon/service/input_life.hpp"
#include "daemon/service/reload.hpp"
#include "daemon/service/reporter.hpp"
#include "daemon/service/requests.hpp"
#include "daemon/service/revisions.hpp"
#include "daemon/sinks/dispatcher.hpp"

namespace spectrad {

/// What `spectrad run` does: keeps an input open, and publishes what the pipeline makes of it.
class Daemon {
public:
    /// Checks the whole config, then opens the input if it is there, the back end and the sockets.
    Daemon(ConfigRequest config_request, Requests& requests);

    /// Until the input ends or a stop is requested. The calling thread publishes.
    void run();

private:
    /// Everything whose size depends on the input's format.
    struct Engine {
        Engine(const PipelinePlan& plan, BackendChoice backend_choice, const std::optional<Timeline>& earlier);

        BackendChoice choice;
        std::unique_ptr<Backend> backend;
        Pipeline pipeline;
    };

    /// Returns why the input cannot be used yet. If it can, but needs another engine, gives the plan for that.
    std::optional<std::string> open_input(std::optional<PipelinePlan>& new_plan);
    void build_engine(const Config& config, const PipelinePlan& plan);
    bool does_engine_fit_input() const { return engine_ && input_.format() == engine_->pipeline.plan().graph.input; }
    /// Tells the ledger, the sinks and the reporter of a new engine, or only of new streams.
    void adopt_engine(Revise revise);
    void adopt_streams(Revise revise);
    void report_opening(const std::optional<std::string>& trouble);
    void report_findings();
    /// Call often.
    void tend(bool is_well);
    /// Call when capture has a new thread or new slots.
    void keep_out_of_swap();

    /// One short step of waiting for the device, or for a first subscriber.
    void wait();
    void retry_device();
    void follow_input();
    void publish(const Delivery& delivery);
    void idle(int ms);

    /// Takes a reload one step further, without waiting.
    void advance_reload();
    void switch_input(Config next);

    ConfigRequest config_request_;
    Requests& requests_;
    Config config_;
    Ledger ledger_;
    Revisions revisions_;
    Publisher publisher_;
    Archive archive_{publisher_.run()};
    Dispatcher dispatcher_{{&publisher_, archive_.sink()}, archive_.listeners()};
    /// For frames that no batch brought.
    OnDelivery last_frames_ = [this](const Delivery& delivery) { dispatcher_.dispatch(delivery, ledger_); };
    Reporter reporter_{publisher_, ledger_, [this] { return archive_.status_fields(); }};
    Input input_;
    InputLife life_;
    std::optional<Timeline> timeline_;  ///< As the last engine left it.
    std::unique_ptr<Engine> engine_;
    Reloader reloader_;
    CalibratedGains gains_;
    Notice priority_news_;
    Notice lock_news_;
    std::int64_t last_heard_ns_ = 0;  ///< When audio last came, or reading began.
    bool awaits_subscriber_;
};

}  // namespace spectrad
