#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "daemon/capture/settings.hpp"
#include "daemon/config/document.hpp"
#include "daemon/sinks/mqtt/settings.hpp"
#include "daemon/sinks/zmq/settings.hpp"
#include "daemon/store/settings.hpp"
#include "dsp/backend/open.hpp"
#include "dsp/graph/spec.hpp"
#include "dsp/schema/input.hpp"

namespace spectrad {

/// The config's `compute` section. Empty means `auto`.
struct ComputeSettings {
    std::optional<BackendKind> backend;
    std::optional<MemoryMode> memory;
    std::optional<Kernels> kernels;
    double gpu_wait_s = 60;
    double batch_ms = 10;
    double max_memory_mb = 1024;
};

/// The config's `scheduling` section.
struct SchedulingSettings {
    int priority = 20;   ///< Of the thread that reads a device, under SCHED_FIFO; 0 is the ordinary policy.
    std::set<int> cpus;  ///< Empty for all.
    bool lock_memory = true;
};

/// A config as typed structs; docs/config.md describes each key.
struct Config {
    InputSettings input;
    std::vector<double> full_scale_db_spl;  ///< Empty, one for all channels, or one for each.
    std::vector<double> full_scale;         ///< Likewise, in `unit`.
    std::vector<Response> responses;        ///< Likewise.
    Unit unit = Unit::volt;
    std::optional<Position> position;
    ComputeSettings compute;
    SchedulingSettings scheduling;
    std::vector<StreamSpec> streams;  ///< Without any that has a problem.
    double clip_bytes = 0;            ///< Of the audio files that they hold,
    double model_bytes = 0;           ///< and of their models' files.
    PublishSettings publish;
    std::optional<StoreSettings> store;
    std::optional<MqttSettings> mqtt;
    std::string resolved_yaml;  ///< Every default filled in.

    /// What reading found wrong. Fitting the streams to the input may add more before any is reported.
    Problems problems;
};

/// How a command was told about its config.
struct ConfigRequest {
    std::optional<std::string> path;  ///< Without one, every default holds and the input is the demo signal.
    std::vector<std::string> overrides{};
    /// For `analyze`: this file, or `-`, is the input, and `publish` and `mqtt` are ignored.
    std::optional<std::string> audio_file{};
    /// Of one daemon among several on a machine. It makes the defaults of `node` and `publish.bind` its own.
    std::optional<std::string> instance{};
    /// How long to wait for a file that is a pipe. Without this, for ever.
    std::optional<int> patience_s{};
    /// For `analyze`: the store that it fills, in place of the config's.
    std::optional<std::string> store{};
};

/// Opens nothing but the config and the files that it names, the input aside. Throws InputError only if there is no
/// reading on, as when it is not YAML at all: look at `problems` for the rest.
Config read_config(const ConfigRequest& request);

/// The same, from a document already parsed.
Config read_config(Node document, const ConfigRequest& request);

}  // namespace spectrad
