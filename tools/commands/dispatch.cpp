#include <CLI/CLI.hpp>

#include <iostream>
#include <limits>

#include "daemon/common/errors.hpp"
#include "tools/commands/commands.hpp"

namespace spectrad {
namespace {

/// What the parser fills in, and what the chosen command returns.
struct Invocation {
    ConfigRequest config;
    TapOptions tap;
    MonitorOptions monitor;
    FftCommandOptions fft;
    BenchOptions bench;
    AnalyzeOptions analyze;
    ExportOptions exporting;
    std::optional<std::string> key_name;
    bool json = false;
    bool is_quick = false;
    int status = 0;
};

CLI::App& add_command(CLI::App& app, const std::string& name, const std::string& summary, const std::string& details) {
    return *app.add_subcommand(name, summary)->group("Commands")->footer(details);
}

CLI::Option& add_config(CLI::App& command, const std::string& name, ConfigRequest& request) {
    CLI::Option& path = *command.add_option(name, request.path, "The YAML config")->type_name("FILE");
    command.add_option("--set", request.overrides, "Change one config key, or with no value remove it; repeatable")
        ->type_name("KEY=VALUE")
        ->allow_extra_args(false);
    return path;
}

void add_instance(CLI::App& command, ConfigRequest& request) {
    command
        .add_option("--instance", request.instance,
                    "One daemon of several: by default node HOST-NAME, on ipc:///run/spectrad/NAME.sock")
        ->type_name("NAME");
}

void add_keys(CLI::App& command, KeyOptions& keys) {
    CLI::Option* key = command.add_option("--key", keys.key, "For CURVE: this subscriber's .key_secret file");
    CLI::Option* server_key =
        command.add_option("--server-key", keys.server_key, "For CURVE: the publisher's .key file");
    key->type_name("FILE")->needs(server_key);
    server_key->type_name("FILE")->needs(key);
}

/// An option that takes one of an enum's names in any letter case, or `unset_name` to leave the choice open.
template <typename Enum>
void add_choice(CLI::App& command, const std::string& flag, std::optional<Enum>& choice, const std::string& unset_name,
                const std::string& help) {
    std::vector<std::string> words{unset_name};
    for (const auto& named : names(Enum{})) words.push_back(named.first);
    const auto take = [&choice](const std::string& word) {
        for (const auto& named : names(Enum{})) {
            if (named.first == word) choice = named.second;
        }
    };
    command.add_option_function<std::string>(flag, take, help)
        ->type_name("NAME")
        ->transform(CLI::IsMember(words, CLI::ignore_case));
}

void add_run(CLI::App& app, Invocation& call) {
    CLI::App& run =
        add_command(app, "run", "Capture, analyse and publish until stopped",
                    "SIGHUP reloads the config.\n"
                    "With no config: the demo signal, as one stream named spectrum, on tcp://127.0.0.1:5555.\n"
                    "Example: spectrad run --set input.device=hw:CARD=Array,DEV=0");
    add_config(run, "config", call.config);
    add_instance(run, call.config);
    run.callback([&] { call.status = run_command(call.config); });
}

void add_check(CLI::App& app, Invocation& call) {
    CLI::App& check =
        add_command(app, "check", "Validate a config, and show what it would publish and cost",
                    "Opens no device or socket.\nExample: spectrad check array.yaml --set input.channels=16");
    add_config(check, "config", call.config).required();
    add_instance(check, call.config);
    check.callback([&] { call.status = check_command(call.config); });
}

void add_devices(CLI::App& app, Invocation& call) {
    add_command(app, "devices", "List capture devices and what they offer", "Use a name as input.device in a config.")
        .callback([&] { call.status = devices_command(); });
}

void add_tap(CLI::App& app, Invocation& call) {
    CLI::App& tap = add_command(app, "tap", "Subscribe, and show what arrives",
                                "Draws a live spectrum on a terminal, and prints a line per message on a pipe.\n"
                                "Example: spectrad tap --stream _status --json --count 1");
    tap.add_option("endpoint", call.tap.endpoint, "Where a daemon publishes")
        ->type_name("ADDRESS")
        ->capture_default_str();
    tap.add_option("--stream", call.tap.stream, "Only this stream, or _status")->type_name("NAME");
    tap.add_option("--node", call.tap.node, "Only this node")->type_name("NAME");
    tap.add_option("--count", call.tap.count, "Exit after this many messages")
        ->type_name("N")
        ->check(CLI::Range(1, std::numeric_limits<int>::max()).description(""));
    tap.add_flag("--json", call.tap.json, "Print each message's header as a line of JSON");
    tap.add_flag("--csv", call.tap.csv, "Print a stream's values, a row for each frame and channel")
        ->needs("--stream")
        ->excludes("--json");
    add_keys(tap, call.tap.keys);
    tap.callback([&] { call.status = tap_command(call.tap); });
}

void add_analyze(CLI::App& app, Invocation& call) {
    CLI::App& analyze =
        add_command(app, "analyze", "Run the streams over audio files, at full speed",
                    "With --out: one file, as DIR/NAME.npy and DIR/NAME.json for each published stream.\n"
                    "With --store: files and folders, each at its own start time.\n"
                    "Example: spectrad analyze take.flac --out take --set streams.spectrum.fft_size=4096");
    AnalyzeOptions& options = call.analyze;
    analyze.add_option("file", options.paths, "WAV, FLAC or anything else that libsndfile reads; or - for raw audio")
        ->type_name("PATH")
        ->required();
    analyze.add_option("--out", options.out_directory, "Where the results go; made if missing")->type_name("DIR");
    analyze.add_option("--store", options.store, "Add them to this store instead; made if missing")
        ->type_name("DIR")
        ->excludes("--out");
    analyze
        .add_option("--start-time", options.start_time,
                    "When the recording began, if it does not tell, such as 2025-03-30T14:07:31+02:00")
        ->type_name("TIME");
    add_config(analyze, "--config", call.config);
    analyze.callback([&] { call.status = analyze_command(call.config, options); });
}

void add_export(CLI::App& app, Invocation& call) {
    CLI::App& command = add_command(app, "export", "List what a store holds, or write out one stream",
                                    "It works while the daemon is writing.\n"
                                    "Example: spectrad export /var/lib/spectrad --stream levels --every 15m");
    ExportOptions& options = call.exporting;
    command.add_option("store", options.store, "The store's folder")->type_name("DIR")->required();
    command.add_option("--stream", options.stream, "Write out this stream")->type_name("NAME");
    command.add_option("--from", options.from, "Only what starts then or later, such as 2025-03-30")->type_name("TIME");
    command.add_option("--to", options.to, "Only what starts before then")->type_name("TIME");
    add_choice(command, "--format", options.format, "csv", "csv by default; raven is for events");
    command.add_option("--out", options.out, "Write here, and not to standard output")->type_name("FILE");
    command.add_option("--every", options.every, "Combine frames into intervals on the clock, such as 15m")
        ->type_name("LENGTH");
    command.add_flag("--lden", options.lden, "Give each date's Lday, Levening, Lnight and Lden")->excludes("--every");
    command.add_option("--periods", options.periods, "When the day, the evening and the night begin")
        ->type_name("TIMES")
        ->capture_default_str()
        ->needs("--lden");
    command.add_flag("--gaps", options.gaps, "List the times of which nothing was kept, and why")
        ->excludes("--every")
        ->excludes("--lden");
    command.callback([&] { call.status = export_command(options); });
}

void add_fft(CLI::App& app, Invocation& call) {
    CLI::App& fft =
        add_command(app, "fft", "Transform a whole audio file and back, and say whether that came out right",
                    "The file may have any length and any number of channels.\n"
                    "Example: spectrad fft take.flac --out spectrum.npy");
    fft.add_option("file", call.fft.file, "WAV, FLAC, or anything else that libsndfile reads")
        ->type_name("FILE")
        ->required();
    fft.add_option("--out", call.fft.out, "Write the spectrum here, and the report beside it as .json")
        ->type_name("FILE.npy");
    add_choice(fft, "--backend", call.fft.backend, "auto", "Where to compute; auto takes the GPU if it can");
    fft.add_option("--max-memory-mb", call.fft.max_memory_mb, "Refuse a file that may need more; default: what is free")
        ->type_name("N")
        ->check(CLI::Range(1, std::numeric_limits<int>::max()).description(""));
    fft.add_flag("--json", call.fft.json, "Print the report as JSON");
    fft.callback([&] { call.status = fft_command(call.fft); });
}

void add_selftest(CLI::App& app, Invocation& call) {
    CLI::App& selftest =
        add_command(app, "selftest", "Check that this machine does the job",
                    "With a config it also listens to the device, and measures the headroom. Stop the daemon first.\n"
                    "Example: spectrad selftest --config array.yaml");
    add_config(selftest, "--config", call.config);
    selftest.add_flag("--json", call.json, "Print the report as JSON");
    selftest.add_flag("--quick", call.is_quick, "Leave out the FFTs of more than 65,537 points");
    selftest.callback([&] { call.status = selftest_command(call.config, call.json, call.is_quick); });
}

void add_bench(CLI::App& app, Invocation& call) {
    CLI::App& bench = add_command(app, "bench", "Measure speed on this machine",
                                  "Times live spectra, FFTs of many sizes and convolutions, on each back end.\n"
                                  "Example: spectrad bench --only fft");
    add_choice(bench, "--only", call.bench.only, "all", "Run just this part");
    bench.add_flag("--json", call.bench.json, "Print the figures as JSON");
    bench.add_flag("--managed", call.bench.with_managed, "Time managed memory on a discrete GPU too");
    bench.callback([&] { call.status = bench_command(call.bench); });
}

void add_monitor(CLI::App& app, Invocation& call) {
    CLI::App& monitor = add_command(app, "monitor", "Serve a web page, /metrics and /healthz",
                                    "Subscribes to daemons, or to a proxy in front of many.\n"
                                    "Example: spectrad monitor, then open http://127.0.0.1:8080");
    monitor.add_option("endpoint", call.monitor.endpoints, "Where daemons publish")
        ->type_name("ADDRESS")
        ->default_str(default_endpoint);
    monitor.add_option("--listen", call.monitor.listen, "Where to serve; it has no password")
        ->type_name("IP:PORT")
        ->capture_default_str();
    CLI::Option* store = monitor.add_option("--store", call.monitor.store, "Show this store's history and events too")
                             ->type_name("FOLDER");
    monitor.add_flag("--clips", call.monitor.clips, "Serve the store's audio, which may hold speech")->needs(store);
    add_keys(monitor, call.monitor.keys);
    monitor.callback([&] { call.status = monitor_command(call.monitor); });
}

void add_keygen(CLI::App& app, Invocation& call) {
    CLI::App& keygen = add_command(app, "keygen", "Make a CURVE key pair",
                                   "Without --out it prints the pair.\nExample: spectrad keygen --out roof-north");
    keygen.add_option("--out", call.key_name, "Write NAME.key and NAME.key_secret, unless either exists")
        ->type_name("NAME");
    keygen.callback([&] { call.status = keygen_command(call.key_name); });
}

}  // namespace

int dispatch(int argc, const char* const* argv) {
    CLI::App app{"Live spectra from ALSA to ZeroMQ, on the GPU.", "spectrad"};
    app.set_version_flag("--version", "spectrad " SPECTRAD_VERSION);
    app.footer(
        "Each command has its own --help.\n"
        "Exit status: 0 success, 1 a failed check or a run-time failure, 2 bad usage, config or input file.");
    app.require_subcommand(0, 1);
    Invocation call;
    for (const auto add : {add_run, add_check, add_devices, add_tap, add_analyze, add_export, add_fft, add_selftest,
                           add_bench, add_monitor, add_keygen}) {
        add(app, call);
    }

    try {
        app.parse(argc, argv);
    } catch (const CLI::Success& request) {
        return app.exit(request);
    } catch (const CLI::ParseError& error) {
        const auto chosen = app.get_subcommands();
        throw InputError(std::vector<std::string>{
            error.what(), "See spectrad " + (chosen.empty() ? "" : chosen.front()->get_name() + " ") + "--help."});
    }
    if (!app.get_subcommands().empty()) return call.status;
    std::cerr << app.help();
    return 2;
}

}  // namespace spectrad
