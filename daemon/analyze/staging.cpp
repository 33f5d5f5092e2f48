#include "daemon/analyze/staging.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <cstdio>

#include "daemon/common/errors.hpp"

namespace spectrad {

void OutputFile::write_at(std::size_t offset, const void* data, std::size_t bytes) const {
    for (std::size_t done = 0; done < bytes;) {
        done += check_system(pwrite(descriptor_.get(), static_cast<const char*>(data) + done, bytes - done,
                                    static_cast<off_t>(offset + done)),
                             "write " + path_);
    }
}

void OutputFile::sync() const {
    check_system(fsync(descriptor_.get()), "write " + path_);
}

// Delegates, so that the destructor runs if only some of the directories can be made.
Staging::Staging(std::string directory) : Staging() {
    directory_ = std::move(directory);
    if (directory_.empty()) throw InputError("--out is empty; name a directory");
    for (std::size_t end = 0; end != std::string::npos;) {
        end = directory_.find('/', end + 1);
        const std::string path = directory_.substr(0, end);
        if (mkdir(path.c_str(), 0777) == 0) {
            made_directories_.insert(made_directories_.begin(), path);
        } else if (errno != EEXIST) {
            throw InputError(fmt::format("cannot make the directory {}: {}", path, errno_text()));
        }
    }
}

Staging::~Staging() {
    for (const std::string& name : names_) unlink(hidden_path(name).c_str());
    for (const std::string& path : made_directories_) rmdir(path.c_str());
}

OutputFile Staging::create(const std::string& name) {
    const std::string path = directory_ + "/" + name;
    // The one thing that would stop its rename, after others had been renamed.
    if (struct stat status{}; lstat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode)) {
        throw InputError(fmt::format("cannot write {}: it is a directory", path));
    }
    FileDescriptor descriptor{
        open(hidden_path(name).c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666)};
    if (descriptor.get() < 0) throw InputError(fmt::format("cannot write {}: {}", path, errno_text()));
    names_.push_back(name);
    return {std::move(descriptor), path};
}

void Staging::commit() {
    for (const std::string& name : names_) {
        const std::string path = directory_ + "/" + name;
        check_system(std::rename(hidden_path(name).c_str(), path.c_str()), "write " + path);
    }
    names_.clear();
    made_directories_.clear();
}

std::string Staging::hidden_path(const std::string& name) const {
    return fmt::format("{}/.{}.{}.partial", directory_, name, getpid());
}

}  // namespace spectrad
