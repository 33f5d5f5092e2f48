#include <fmt/format.h>

#include "daemon/capture/open.hpp"
#include "daemon/common/errors.hpp"
#include "daemon/common/log.hpp"
#include "daemon/common/text.hpp"
#include "daemon/pipeline/ledger.hpp"
#include "daemon/service/backend_choice.hpp"
#include "daemon/service/loss_log.hpp"
#include "daemon/service/planning.hpp"
#include "daemon/service/signals.hpp"
#include "daemon/service/tail.hpp"
#include "daemon/sinks/description.hpp"
#include "daemon/sinks/dispatcher.hpp"
#include "daemon/sinks/npy/npy_sink.hpp"
#include "daemon/sinks/queued_sink.hpp"
#include "tools/analyze/analyze.hpp"
#include "tools/analyze/event_files.hpp"
#include "tools/analyze/origin.hpp"
#include "tools/analyze/progress.hpp"

namespace spectrad {
namespace {

/// Of NAME.json and the array beside it.
constexpr int result_version = 1;

std::unique_ptr<Source> open_audio(const Config& config) {
    if (config.input.kind == InputKind::pipe && config.problems.any_under("input")) config.problems.throw_if_any();
    try {
        return open_source(config.input);
    } catch (const InputError&) {
        config.problems.throw_if_any();
        throw;
    }
}

std::int64_t assumed_start(const std::vector<StreamInfo>& streams) {
    const auto needs_time = [](const StreamInfo& stream) {
        return stream.is_on_clock || (stream.events && (stream.events->active || stream.events->clip));
    };
    if (std::any_of(streams.begin(), streams.end(), needs_time)) {
        log::warn(
            "the recording is taken to begin at midnight on 2 January 1970; for intervals, schedules and clips on "
            "its own clock, give --start-time");
    }
    return unix_ns_of_local(ns_per_day);
}

/// Passes on the records of the streams that are published.
class Published final : public Sink {
public:
    explicit Published(Sink& sink) : sink_(sink) {}

    void take(const Record& record) override {
        if (record.stream->is_published) sink_.take(record);
    }

private:
    Sink& sink_;
};

Ledger write_frames(const Config& config, const PipelinePlan& plan, Source& source, Sink& files, EventFiles& events,
                    const Signals& signals) {
    const BackendChoice choice = choose_backend(config, plan);
    log::info("back end: {} ({})", choice.label(), choice.reason);
    const std::unique_ptr<Backend> backend = open_backend(choice);
    Pipeline pipeline{*backend, plan};
    Ledger ledger{plan.graph};
    Progress progress;
    const auto heed_signals = [&] {
        if (signals.take() != 0) throw std::runtime_error("interrupted; nothing was written");
    };
    constexpr std::size_t queue_bytes = 4 << 20;
    QueuedSink queue{files, queue_bytes, QueuedSink::WhenFull::wait};
    Published published{queue};
    Dispatcher dispatcher{{&published, events.sink()}, events.listeners()};
    dispatcher.follow(plan.graph.infos());
    const OnDelivery append = [&](const Delivery& delivery) {
        ledger.record(delivery);
        dispatcher.dispatch(delivery, ledger);
        const auto samples = static_cast<double>(ledger.counters().samples);
        progress.update(samples / static_cast<double>(source.length()), samples / plan.graph.input.rate_hz);
    };
    const ReadStatus ending = pipeline.run(source, append, heed_signals);
    heed_signals();  // Ctrl-C ends a pipe's writer too, which is no end of the recording.
    if (ending == ReadStatus::bad_data) throw InputError(source.trouble());
    queue.finish();
    return ledger;
}

void write_description(const OutputFile& file, const StreamInfo& stream, const std::vector<std::int64_t>& shape,
                       const Json& of_recording) {
    Json description{
        {"v", result_version}, {"name", stream.name}, {"shape", shape}, {"first_sample", stream.first_sample}};
    description.update(describe_stream(stream));
    description.update(of_recording);
    const std::string text = to_text(description, 2) + "\n";
    file.write_at(0, text.data(), text.size());
    file.sync();
}

}  // namespace

void analyze_to_folder(const Config& config, const std::string& out_directory, std::optional<std::int64_t> start_ns) {
    const std::unique_ptr<Source> source = open_audio(config);
    PipelinePlan plan = plan_bulk_for(config, source->format());
    const std::vector<StreamInfo> streams = plan.graph.infos();
    if (!start_ns) start_ns = source->start_ns();
    plan.start_ns = start_ns ? *start_ns : assumed_start(streams);
    log_warnings(plan.graph);
    const Json origin =
        config.input.kind == InputKind::pipe ? describe_piped_origin() : describe_origin(config.input.name);

    const Signals signals{interrupting_signals()};
    Staging staging{out_directory};
    NpySink files{staging, published_of(streams)};
    EventFiles events{config, plan, out_directory};
    const Ledger ledger = write_frames(config, plan, *source, files, events, signals);
    const Counters& counters = ledger.counters();
    std::vector<Tail> tails;
    std::string report;
    for (std::size_t index = 0; index < streams.size(); ++index) {
        const StreamInfo& stream = streams[index];
        if (!stream.is_published) continue;
        const std::vector<std::int64_t> shape = files.finish(stream.name);
        tails.emplace_back(plan.graph.streams[index], counters.samples, shape.front());
        Json of_recording = origin;
        of_recording.update({{"clipped", ledger.clipped_for(index)}, {"left_out_s", tails.back().seconds()}});
        write_description(staging.create(stream.name + ".json"), stream, shape, of_recording);
        const std::string stem = printable(out_directory) + "/" + stream.name;
        report += fmt::format("{}.npy  [{}]  {}\n", stem, fmt::join(shape, ", "),
                              with_weighting(stream.unit, stream.weighting));
        if (stream.events) report += fmt::format("{}.csv  {} events\n", stem, shape.front());
    }
    events.finish(staging);
    staging.commit();

    log_ending(*source);
    warn_of_values(counters);
    for (const Tail& tail : tails) tail.warn();
    warn_of_other_origins(out_directory, origin);
    fmt::print("{}", report);
}

void warn_of_values(const Counters& counters) {
    if (counters.invalid > 0) {
        log::warn("{} values are NaN, infinite or beyond 2^32, and were read as 0; check input.format",
                  counters.invalid);
    }
    warn_of_saturation(counters.saturated);
    if (counters.clipped > 0) log::warn("{} values are at full scale, so the audio may be clipped", counters.clipped);
    if (counters.suppressed_events > 0) {
        log::warn(
            "{} events were left out, as a stream reached its max_per_minute; raise that, its threshold or its hold_ms",
            counters.suppressed_events);
    }
}

}  // namespace spectrad
