#pragma once

#include <cstdio>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "daemon/sinks/npy/staging.hpp"

namespace spectrad {

/// Text on its way to standard output, to a file that appears only when it is whole, or to a function.
class TextOutput {
public:
    explicit TextOutput(const std::optional<std::string>& path);
    explicit TextOutput(std::function<void(const std::string&)> send) : send_(std::move(send)) {}

    /// Append to this, and then call `tend`.
    std::string text;

    void tend() {
        if (text.size() > 1 << 16) write();
    }
    void add(const std::string& more) {
        text += more;
        tend();
    }
    void finish();

private:
    void write();

    std::function<void(const std::string&)> send_;
    std::optional<Staging> staging_;
    std::optional<OutputFile> file_;
    std::size_t written_ = 0;
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream_{stdout, std::fflush};
};

/// The folder of a file, and its name in that. Throws InputError if it has none.
std::pair<std::string, std::string> split_path(const std::string& path);

}  // namespace spectrad
