#pragma once

#include <cerrno>
#include <stdexcept>
#include <string>
#include <system_error>

#include "protocol/input_error.hpp"

namespace spectrad {

/// Passes on the result of a system call, or throws "cannot <action>: <errno's text>".
template <typename Result>
Result check_system(Result result, const std::string& action) {
    if (result < 0) throw std::system_error(errno, std::generic_category(), "cannot " + action);
    return result;
}

/// Whether memory, or the room for a thread, ran out.
bool is_out_of_resources(const std::exception& error);

/// What to tell a user: `what()`, except where the standard library's words name no cause or remedy.
std::string explain(const std::exception& error);

/// Throws "cannot write <what>: <errno's text>", with the remedy if there is a usual one.
[[noreturn]] void throw_write_error(const std::string& what);

inline std::string errno_text(int code = errno) {
    return std::generic_category().message(code);
}

}  // namespace spectrad
