#include "tools/export/output.hpp"

#include <sys/stat.h>

#include "daemon/common/errors.hpp"

namespace spectrad {

std::pair<std::string, std::string> split_path(const std::string& path) {
    const std::size_t start = path.rfind('/') + 1;
    if (start == path.size()) throw InputError("--out names no file; give one, such as levels.csv");
    return {start == 0 ? "." : path.substr(0, start), path.substr(start)};
}

TextOutput::TextOutput(const std::optional<std::string>& path) {
    if (!path || path == "-") return;
    // Such as a FIFO or a link, which must not be replaced.
    if (struct stat status{}; lstat(path->c_str(), &status) == 0 && !S_ISREG(status.st_mode)) {
        stream_ = {std::fopen(path->c_str(), "we"), std::fclose};
        if (!stream_) throw InputError("cannot write " + *path + ": " + errno_text());
        return;
    }
    const auto [folder, name] = split_path(*path);
    file_ = staging_.emplace(folder).create(name);
}

void TextOutput::write() {
    if (send_) {
        send_(text);
    } else if (file_) {
        file_->write_at(written_, text.data(), text.size());
    } else if (std::fwrite(text.data(), 1, text.size(), stream_.get()) != text.size() ||
               std::fflush(stream_.get()) != 0) {
        throw_write_error("the output");
    }
    written_ += text.size();
    text.clear();
}

void TextOutput::finish() {
    write();
    if (file_) file_->sync();
    if (staging_) staging_->commit();
}

}  // namespace spectrad
