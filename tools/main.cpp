#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <string_view>

#include "daemon/common/errors.hpp"
#include "daemon/common/log.hpp"
#include "tools/commands/commands.hpp"

namespace spectrad {
namespace {

/// FFTW and ZeroMQ abort when memory is refused, as does a thread that has nobody to throw to. Any other abort is a
/// bug, and takes its course.
void explain_abort(int signal) {
    if (errno != ENOMEM) {
        static_cast<void>(std::signal(signal, SIG_DFL));
        static_cast<void>(std::raise(signal));
        return;
    }
    constexpr std::string_view message = "error: out of memory; free some, raise `ulimit -v`, or ask for less\n";
    [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, message.data(), message.size());
    _exit(1);
}

int run_command_line(int argc, char** argv) {
    try {
        const int status = dispatch(argc, argv);
        if (std::fflush(stdout) != 0) throw_write_error("the output");
        return status;
    } catch (const InputError& error) {
        log::write(error);
        return 2;
    } catch (const std::exception& error) {
        log::write(error);
        return 1;
    }
}

}  // namespace
}  // namespace spectrad

int main(int argc, char** argv) {
    using namespace spectrad;
    static_cast<void>(std::signal(SIGABRT, explain_abort));
    // A write past `ulimit -f` then fails as one to a full disk does, and its writer can clear up.
    static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
    const int status = run_command_line(argc, argv);
    if (!log::finish()) _exit(status);
    return status;
}
