#pragma once

// Each command returns its exit status, or throws: InputError for status 2, anything else for 1.

#include <optional>
#include <string>
#include <vector>

#include "daemon/common/errors.hpp"
#include "daemon/config/config.hpp"
#include "spectrad/subscriber.hpp"

namespace spectrad {

/// The key files of a command that subscribes. Both or neither are given.
struct KeyOptions {
    std::optional<std::string> key;
    std::optional<std::string> server_key;

    SubscriberOptions subscriber_options() const {
        if (key == "" || server_key == "") {
            throw InputError("a key's path is empty; name a file from `spectrad keygen`");
        }
        return {false, key.value_or(""), server_key.value_or("")};
    }
};

struct TapOptions {
    std::string endpoint = default_endpoint;
    std::string stream;  ///< Empty for all.
    std::string node;    ///< Empty for all.
    std::optional<std::int64_t> count;
    bool json = false;
    bool csv = false;
    KeyOptions keys;
};

struct AnalyzeOptions {
    std::vector<std::string> paths;
    std::optional<std::string> out_directory;
    std::optional<std::string> store;
    std::optional<std::string> start_time;
};

enum class ExportFormat { raven, npy };

inline Names<ExportFormat> names(ExportFormat /*tag*/) {
    return {{"raven", ExportFormat::raven}, {"npy", ExportFormat::npy}};
}

struct ExportOptions {
    std::string store;
    std::optional<std::string> stream;
    std::optional<std::string> from;
    std::optional<std::string> to;
    std::optional<ExportFormat> format;  ///< Empty for CSV.
    std::optional<std::string> out;
    std::optional<std::string> every;
    bool lden = false;
    std::string periods = "07:00,19:00,23:00";
    bool gaps = false;
};

struct MonitorOptions {
    std::vector<std::string> endpoints{default_endpoint};
    std::string listen = "127.0.0.1:8080";
    std::optional<std::string> store;
    bool clips = false;
    KeyOptions keys;
};

struct FftCommandOptions {
    std::string file;
    std::optional<std::string> out;
    std::optional<BackendKind> backend;  ///< Empty for the best that can do it.
    std::optional<int> max_memory_mb;
    bool json = false;
};

enum class BenchPart { spectra, fft, banks, fir };

inline Names<BenchPart> names(BenchPart /*tag*/) {
    return {
        {"spectra", BenchPart::spectra}, {"fft", BenchPart::fft}, {"banks", BenchPart::banks}, {"fir", BenchPart::fir}};
}

struct BenchOptions {
    std::optional<BenchPart> only;
    bool with_managed = false;
    bool json = false;
};

int run_command(const ConfigRequest& request);
int check_command(const ConfigRequest& request);
int devices_command();
int tap_command(const TapOptions& options);
int analyze_command(ConfigRequest request, const AnalyzeOptions& options);
int export_command(const ExportOptions& options);
int fft_command(const FftCommandOptions& options);
int selftest_command(const ConfigRequest& request, bool json, bool is_quick);
int bench_command(const BenchOptions& options);
int monitor_command(const MonitorOptions& options);
int keygen_command(const std::optional<std::string>& name);

/// Parses the arguments and runs the command that they name.
int dispatch(int argc, const char* const* argv);

}  // namespace spectrad
