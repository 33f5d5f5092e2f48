#include <fmt/format.h>
#include <sched.h>

#include <algorithm>
#include <future>

#include "daemon/common/errors.hpp"
#include "daemon/common/folders.hpp"
#include "daemon/common/log.hpp"
#include "daemon/common/text.hpp"
#include "daemon/service/signals.hpp"
#include "tools/analyze/analyze.hpp"
#include "tools/analyze/progress.hpp"
#include "tools/analyze/worker.hpp"

namespace spectrad {
namespace {

/// Hands out the recordings, and sums up how they went. For any thread.
class Roster {
public:
    explicit Roster(const Findings& findings) : findings_(findings), failed_(findings.problems.size()) {
        for (const RecordingFile& file : findings.recordings) all_bytes_ += file.bytes;
    }

    /// Null after the last.
    const RecordingFile* next() {
        const std::scoped_lock lock{mutex_};
        return next_ < findings_.recordings.size() ? &findings_.recordings[next_++] : nullptr;
    }

    void count(const RecordingFile& file, const Outcome& outcome) {
        const std::scoped_lock lock{mutex_};
        done_bytes_ += file.bytes;
        ++(outcome.is_added ? added_ : known_);
        added_s_ += outcome.seconds;
        counters_.invalid += outcome.counters.invalid;
        counters_.saturated += outcome.counters.saturated;
        counters_.clipped += outcome.counters.clipped;
        counters_.suppressed_events += outcome.counters.suppressed_events;
        for (const auto& [stream, seconds] : outcome.left_out_s) left_out_s_[stream] += seconds;
        if (outcome.warning.empty()) return;
        progress_.clear();
        log::warn("{}", outcome.warning);
    }

    void count(const RecordingFile& file, const InputError& error) {
        const std::scoped_lock lock{mutex_};
        done_bytes_ += file.bytes;
        ++failed_;
        progress_.clear();
        for (const std::string& line : error.lines()) {
            log::write(log::Level::error, line.find(file.path) == std::string::npos ? file.path + ": " + line : line);
        }
    }

    /// It had been counted as there already.
    void count_lost_copy(const std::string& path) {
        const std::scoped_lock lock{mutex_};
        --known_;
        ++failed_;
        progress_.clear();
        log::write(log::Level::error, path + ": is a copy of a recording that could not be added");
    }

    void show(double audio_s) {
        const std::scoped_lock lock{mutex_};
        const std::string files = fmt::format("{} of {} files, ", added_ + known_ + failed_ - findings_.problems.size(),
                                              findings_.recordings.size());
        progress_.update(static_cast<double>(done_bytes_) / static_cast<double>(all_bytes_), audio_s, files);
        if (progress_.is_shown() || mono_now_ns() < next_line_ns_) return;
        next_line_ns_ = mono_now_ns() + line_ns;
        log::info("{}{:.0f} s of audio", files, audio_s);
    }

    /// Once the workers have ended. Gives the exit status.
    int report(const std::string& store) const {
        progress_.clear();
        warn_of_values(counters_);
        for (const auto& [stream, seconds] : left_out_s_) {
            log::warn(
                "{}: {:.6g} s in all are left out at the ends of files, as they do not fill another frame; shorten its "
                "frames, or use `align: clock` or a meter",
                stream, seconds);
        }
        fmt::print("{}: {} files added, with {:.6g} s of audio; {} there already; {} not audio; {} failed\n",
                   printable(store), added_, added_s_, known_, findings_.other_files, failed_);
        return failed_ > 0 ? 2 : 0;
    }

private:
    static constexpr std::int64_t line_ns = 10 * ns_per_s;

    const Findings& findings_;
    std::mutex mutex_;
    Progress progress_;
    std::int64_t next_line_ns_ = mono_now_ns() + line_ns;
    std::size_t next_ = 0;
    std::size_t added_ = 0;
    double added_s_ = 0;
    std::size_t known_ = 0;
    std::size_t failed_;
    std::int64_t all_bytes_ = 0;
    std::int64_t done_bytes_ = 0;
    Counters counters_;
    std::map<std::string, double> left_out_s_;
};

void work_through(Job& job, Roster& roster) {
    Worker worker{job};
    for (const RecordingFile* file = roster.next(); file != nullptr && !job.must_stop; file = roster.next()) {
        try {
            roster.count(*file, worker.analyze(*file));
        } catch (const InputError& error) {
            roster.count(*file, error);
        } catch (const std::exception&) {
            if (!job.must_stop.exchange(true)) throw;  // Only the first failure is the cause.
        }
    }
}

std::size_t usable_cores() {
    cpu_set_t cores{};
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

}  // namespace

int analyze_to_store(const Config& config, const std::vector<std::string>& paths,
                     std::optional<std::int64_t> start_ns) {
    config.problems.throw_if_any();
    const StoreSettings& store = config.store.value();
    if (paths.size() > 1 && std::count(paths.begin(), paths.end(), standard_input) > 0) {
        throw InputError("- cannot be read together with files; analyze it alone");
    }
    const Findings findings = find_recordings(paths, store.path);
    if (findings.recordings.empty() && !findings.problems.empty()) throw InputError(findings.problems);
    if (findings.recordings.empty())
        throw InputError(fmt::format("there is no audio file in {}", fmt::join(paths, ", ")));
    if (start_ns && findings.recordings.size() > 1) {
        throw InputError(
            fmt::format("--start-time is of one recording, and there are {}; leave it out, or name one file",
                        findings.recordings.size()));
    }
    for (const std::string& problem : findings.problems) log::write(log::Level::error, problem);

    const Signals signals{interrupting_signals()};
    make_folders(store.path);
    Job job{config, start_ns};
    Roster roster{findings};
    std::vector<std::future<void>> workers(std::min(usable_cores(), findings.recordings.size()));
    for (auto& worker : workers) worker = std::async(std::launch::async, work_through, std::ref(job), std::ref(roster));
    for (const auto& worker : workers) {
        while (worker.wait_for(std::chrono::milliseconds{50}) != std::future_status::ready) {
            if (signals.take() != 0) job.must_stop = true;
            roster.show(to_seconds(job.done_audio_ns));
        }
    }
    for (auto& worker : workers) worker.get();
    job.depot.finish();
    for (const std::string& path : job.depot.lost_copies()) roster.count_lost_copy(path);
    const int status = roster.report(store.path);
    if (job.must_stop) throw std::runtime_error("interrupted; the same command goes on with the files that are left");
    return status;
}

}  // namespace spectrad
