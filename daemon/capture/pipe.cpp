#include "daemon/capture/pipe.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstring>

#include "daemon/capture/open.hpp"
#include "daemon/common/clock.hpp"

namespace spectrad {
namespace {

/// The most that any user may ask for by default. A live writer loses audio of its own once the pipe is full.
constexpr int pipe_bytes = 1 << 20;
/// `RIFF`, a size, and `WAVE`.
constexpr std::size_t wav_head_bytes = 12;

}  // namespace

Pipe::Pipe(const InputSettings& settings)
    : path_(settings.name),
      format_{settings.rate_hz.value(), settings.channels.value(), settings.format.value()},
      wait_ms_(std::clamp(static_cast<int>(settings.period_ms), 1, 100)),
      part_(format_.sample_bytes()) {
    head_.reserve(wav_head_bytes);
}

void Pipe::meet_writer() {
    if (is_standard_input()) {
        if (descriptor_.get() >= 0) return;
        if (isatty(STDIN_FILENO) != 0) {
            throw InputError("standard input is a terminal; pipe raw audio into spectrad, as from ffmpeg or arecord");
        }
        descriptor_ = FileDescriptor{check_system(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), "read standard input")};
        fcntl(descriptor_.get(), F_SETPIPE_SZ, pipe_bytes);  // It may be no pipe, or be refused.
        return;
    }
    if (std::exchange(ending_, std::nullopt)) {
        head_.clear();
        part_bytes_ = 0;
        error_ = 0;
    }
    if (descriptor_.get() < 0) open_fifo();
    // Only a read tells whether there is a writer. It is empty for want of one, and would block while one is silent.
    if (part_bytes_ > 0) return;
    const ssize_t count = ::read(descriptor_.get(), part_.data(), 1);
    if (count > 0) finds_header(part_.data(), part_bytes_ = 1);
    if (count != 0) return;
    open_fifo();
    throw DeviceUnavailable(fmt::format("nothing is writing to {}", path_));
}

/// Unless it is open already, and has not been replaced.
void Pipe::open_fifo() {
    struct stat named{};
    if (stat(path_.c_str(), &named) != 0 && errno == ENOENT) {
        throw DeviceUnavailable(fmt::format("{} does not exist; make it with mkfifo", path_));
    }
    if (named.st_mode != 0 && !S_ISFIFO(named.st_mode)) {
        throw InputError(
            fmt::format("cannot read {}: it is not a FIFO; make one with mkfifo, or give a raw file as standard input, "
                        "with `pipe: \"-\"`",
                        path_));
    }
    struct stat held{};
    if (fstat(descriptor_.get(), &held) == 0 && held.st_dev == named.st_dev && held.st_ino == named.st_ino) return;
    FileDescriptor fifo{open(path_.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)};
    if (fifo.get() < 0) {
        throw DeviceUnavailable(fmt::format("cannot read {}: {}; check its owner and mode", path_, errno_text()));
    }
    descriptor_ = std::move(fifo);
    fcntl(descriptor_.get(), F_SETPIPE_SZ, pipe_bytes);
}

Read Pipe::read(void* into, int max_samples) noexcept {
    pollfd readable{descriptor_.get(), POLLIN, 0};
    if (poll(&readable, 1, wait_ms_) <= 0) return {};

    auto* const bytes = static_cast<char*>(into);
    const std::size_t wanted = max_samples * part_.size() - part_bytes_;
    const ssize_t count = ::read(descriptor_.get(), bytes + part_bytes_, wanted);
    if (count < 0 && (errno == EAGAIN || errno == EINTR)) return {};
    if (count < 0) error_ = errno;
    if (count <= 0) {
        const ReadStatus last = error_ == 0 ? ReadStatus::end_of_input : ReadStatus::bad_data;
        return {ending_.emplace(is_standard_input() ? last : ReadStatus::device_lost)};
    }
    if (finds_header(bytes + part_bytes_, count)) return {ending_.emplace(ReadStatus::bad_data)};

    std::memcpy(bytes, part_.data(), part_bytes_);
    const std::size_t total = part_bytes_ + count;
    part_bytes_ = total % part_.size();
    std::memcpy(part_.data(), bytes + total - part_bytes_, part_bytes_);

    Read read{ReadStatus::ok, static_cast<int>(total / part_.size()), mono_now_ns()};
    read.arrival = poll(&readable, 1, 0) == 0 ? PipeArrival::fresh : PipeArrival::queued;
    return read;
}

bool Pipe::finds_header(const char* bytes, std::size_t count) {
    if (head_.size() == wav_head_bytes) return false;
    head_.append(bytes, std::min(count, wav_head_bytes - head_.size()));
    return head_.size() == wav_head_bytes && head_.compare(8, 4, "WAVE") == 0 && head_[0] == 'R';
}

std::string Pipe::trouble() const {
    const std::string name = is_standard_input() ? "standard input" : path_;
    if (!ending_) return {};
    if (error_ != 0) return fmt::format("cannot read {}: {}", name, errno_text(error_));
    if (ending_ == ReadStatus::bad_data) {
        return fmt::format(
            "{} starts with a WAV header; send raw samples, as with `ffmpeg -f s16le` or `arecord -t raw`", name);
    }
    std::string part;
    if (part_bytes_ > 0) {
        part = fmt::format("the last {} bytes were NOT read, as a sample has {}; check input.format and input.channels",
                           part_bytes_, part_.size());
    }
    if (!is_standard_input()) return fmt::format("the writer has left {}{}", name, part.empty() ? "" : ", and " + part);
    if (head_.empty()) return "standard input ended before any audio came; check the program that writes to it";
    return part.empty() ? "" : "standard input has ended, and " + part;
}

}  // namespace spectrad
