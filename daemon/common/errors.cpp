#include "daemon/common/errors.hpp"

#include <fmt/core.h>
#include <sys/resource.h>

#include <new>

#include "daemon/common/text.hpp"

namespace spectrad {
namespace {

/// std::thread gives the code and no words of its own.
bool is_thread_refusal(const std::exception& error) {
    const auto* failure = dynamic_cast<const std::system_error*>(&error);
    return failure != nullptr && failure->code() == std::errc::resource_unavailable_try_again &&
           failure->code().message() == failure->what();
}

bool is_memory_refusal(const std::exception& error) {
    return dynamic_cast<const std::bad_alloc*>(&error) != nullptr ||
           dynamic_cast<const std::length_error*>(&error) != nullptr;
}

std::string way_to_more_memory() {
    for (const auto& [resource, flag] : {std::pair{RLIMIT_AS, 'v'}, std::pair{RLIMIT_DATA, 'd'}}) {
        if (rlimit limit{}; getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
            return fmt::format("raise this process's limit of {} (`ulimit -{}`)",
                               format_bytes(static_cast<double>(limit.rlim_cur)), flag);
        }
    }
    return "free some memory";
}

}  // namespace

bool is_out_of_resources(const std::exception& error) {
    return is_memory_refusal(error) || is_thread_refusal(error);
}

std::string explain(const std::exception& error) {
    if (is_thread_refusal(error)) {
        return fmt::format(
            "cannot start a thread: out of memory, or at the limit on threads; {}, or raise `ulimit -u` or the "
            "service's TasksMax",
            way_to_more_memory());
    }
    if (!is_memory_refusal(error)) return error.what();
    return fmt::format(
        "out of memory; {}, or ask for less: fewer streams or channels, a smaller fft_size, a shorter file for fft",
        way_to_more_memory());
}

void throw_write_error(const std::string& what) {
    const int code = errno;
    const char* remedy = "";
    if (code == EFBIG) remedy = "; raise the file size limit (`ulimit -f`), or write to a disk that takes larger files";
    if (code == ENOSPC || code == EDQUOT) remedy = "; free some space, or write to another disk";
    throw std::runtime_error(fmt::format("cannot write {}: {}{}", what, errno_text(code), remedy));
}

}  // namespace spectrad
