#include "tools/analyze/worker.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "daemon/capture/open.hpp"
#include "daemon/common/digest.hpp"
#include "daemon/common/folders.hpp"
#include "daemon/common/log.hpp"
#include "daemon/service/backend_choice.hpp"
#include "daemon/service/planning.hpp"
#include "daemon/service/tail.hpp"
#include "daemon/sinks/dispatcher.hpp"

namespace spectrad {

const Job::Fitting& Job::fitting(const InputFormat& format) {
    const std::scoped_lock lock{mutex_};
    for (const Fitting& known : fittings_) {
        if (known.plan.graph.input == format) return known;
    }
    PipelinePlan plan = plan_bulk_for(config, format);
    const BackendChoice choice = choose_backend(config, plan);
    if (fittings_.empty()) log::info("back end: {} ({})", choice.label(), choice.reason);
    log_warnings(plan.graph);
    return fittings_.emplace_back(Fitting{std::move(plan), choice});
}

Worker::Engine::Engine(const Job::Fitting& fitting, const StoreSettings& store)
    : streams(fitting.plan.graph.infos()),
      backend(open_backend(fitting.choice)),
      pipeline(*backend, fitting.plan),
      harvest(fitting.plan, store.streams, store.path) {}

Worker::Engine& Worker::engine_for(const InputFormat& format) {
    constexpr std::size_t most_engines = 4;
    const auto fits = [&](const Engine& engine) { return engine.pipeline.plan().graph.input == format; };
    if (const auto found = std::find_if(engines_.begin(), engines_.end(), fits); found != engines_.end()) {
        engines_.splice(engines_.begin(), engines_, found);
        return engines_.front();
    }
    if (engines_.size() == most_engines) engines_.pop_back();
    return engines_.emplace_front(job_.fitting(format), job_.config.store.value());
}

Outcome Worker::analyze(const RecordingFile& file) {
    InputSettings input = job_.config.input;
    input.kind = file.path == standard_input ? InputKind::pipe : InputKind::file;
    input.name = file.path;
    const std::string path = input.kind == InputKind::file ? absolute_path(file.path) : file.path;
    const std::unique_ptr<Source> audio = open_source(input);
    const std::optional<std::int64_t> start_ns = job_.start_ns ? job_.start_ns : audio->start_ns();
    if (!start_ns) {
        throw InputError(input.label() +
                         ": its start time is unknown; put that in its name, as in 20250330_140731.wav, or "
                         "analyze it alone with --start-time");
    }
    // One file may be given several start times on purpose, and standard input is never the same.
    const std::string stamp = input.kind == InputKind::file ? file.stamp : random_token();
    storage::Source source{stamp, job_.config.publish.node, path,
                           job_.start_ns ? fmt::format("{} {}", stamp, *start_ns) : stamp};
    if (job_.depot.has_file(source, *start_ns)) return {};
    Engine& engine = engine_for(audio->format());
    if (input.kind == InputKind::file) source.token = token_of(file.path, *start_ns);
    if (!job_.depot.claim(source)) return {};

    engine.pipeline.rewind(*start_ns);
    engine.harvest.begin({source.node, source.token.substr(0, 6), job_.config.position});
    const std::int64_t refused_clips = engine.harvest.refused_clips();
    Outcome outcome{true, run(engine, *audio, file, source), audio->trouble()};
    outcome.seconds = static_cast<double>(outcome.counters.samples) / audio->format().rate_hz;
    if (engine.harvest.refused_clips() > refused_clips) log::warn("{}: {}", input.label(), ClipCutter::refusal());
    for (const ResolvedStream& stream : engine.pipeline.plan().graph.streams) {
        const Tail tail{stream, outcome.counters.samples};
        if (tail.is_noticeable()) outcome.left_out_s[stream.info.name] = tail.seconds();
    }
    return outcome;
}

Counters Worker::run(Engine& engine, Source& audio, const RecordingFile& file, storage::Source& source) {
    constexpr std::size_t parcel_bytes = 1 << 20;
    Assembler& rows = engine.harvest.assembler();
    const auto hand_over = [&](storage::Source::State state) {
        source.heard = engine.harvest.heard();
        source.state = state;
        const std::size_t bytes = rows.bytes();
        job_.depot.add({source, rows.take_rows()}, bytes);
    };
    Ledger ledger{engine.pipeline.plan().graph};
    Dispatcher dispatcher{{engine.harvest.sink()}, engine.harvest.listeners()};
    dispatcher.follow(engine.streams);
    const OnDelivery take = [&](const Delivery& delivery) {
        ledger.record(delivery);
        dispatcher.dispatch(delivery, ledger);
        job_.done_audio_ns += at_rate(delivery.batch.samples, audio.format().rate_hz, ns_per_s);
        if (rows.bytes() > parcel_bytes) hand_over(storage::Source::State::open);
    };
    const auto heed_stop = [&] {
        if (job_.must_stop) throw std::runtime_error("interrupted");
    };
    try {
        if (engine.pipeline.run(audio, take, heed_stop) == ReadStatus::bad_data) throw InputError(audio.trouble());
        if (file.path == standard_input)
            sleep_ms(200);  // Ctrl-C ends a pipe's writer too, which is no end of the recording.
        heed_stop();
    } catch (const std::exception&) {
        engines_.pop_front();
        job_.depot.give_up(source);
        throw;
    }
    hand_over(storage::Source::State::whole);
    return ledger.counters();
}

}  // namespace spectrad
