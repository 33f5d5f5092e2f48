#include "daemon/store/folder.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <sstream>

#include "daemon/common/clock.hpp"
#include "daemon/common/errors.hpp"
#include "daemon/common/folders.hpp"
#include "daemon/common/text.hpp"
#include "daemon/common/time_text.hpp"
#include "daemon/store/schema.hpp"

namespace spectrad::storage {
namespace {

// F_OFD_GETLK and F_OFD_SETLK, which older C libraries do not name. Such a lock belongs to one opening of a file.
constexpr int test_lock = 36;
constexpr int take_lock = 37;

std::string lock_path(const std::string& folder) {
    return folder + "/.lock";
}

bool exists(const std::string& path) {
    return access(path.c_str(), F_OK) == 0;
}

bool lies_among_clips(const std::string& clip) {
    return starts_with(clip, "clips/") && clip.find("/../") == std::string::npos &&
           clip.find('\0') == std::string::npos;
}

}  // namespace

FolderLock::FolderLock(const std::string& folder) : path_(lock_path(folder)) {
    make_folder(folder);
    file_ = FileDescriptor{open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)};
    if (file_.get() < 0) throw_write_error("in " + folder);
    struct flock whole{};
    whole.l_type = F_WRLCK;
    if (fcntl(file_.get(), take_lock, &whole) == 0) return;
    if (errno != EAGAIN && errno != EACCES) check_system(-1, "lock " + folder);
    throw Busy(fmt::format("another spectrad is writing to the store {}; stop it, or choose another folder", folder));
}

bool FolderLock::has_moved() const {
    struct stat held{};
    struct stat named{};
    return fstat(file_.get(), &held) != 0 || stat(path_.c_str(), &named) != 0 || held.st_dev != named.st_dev ||
           held.st_ino != named.st_ino;
}

double disk_bytes(const std::string& folder) {
    struct statvfs disk{};
    const bool is_known = statvfs(folder.c_str(), &disk) == 0 && disk.f_blocks > 0;
    return is_known ? static_cast<double>(disk.f_blocks) * static_cast<double>(disk.f_frsize) : HUGE_VAL;
}

void require_room(const std::string& folder, std::size_t bytes) {
    struct statvfs disk{};
    if (statvfs(folder.c_str(), &disk) != 0 || disk.f_blocks == 0) return;
    const std::size_t spare = std::min<std::size_t>(16 << 20, disk.f_blocks * disk.f_frsize / 8);
    if ((geteuid() == 0 ? disk.f_bfree : disk.f_bavail) * disk.f_frsize >= spare + bytes) return;
    throw std::runtime_error(fmt::format("the disk of {} is full; free some space, or lower store.max_mb", folder));
}

bool has_writer(const std::string& folder) {
    const FileDescriptor file{open(lock_path(folder).c_str(), O_RDONLY | O_CLOEXEC)};
    struct flock whole{};
    whole.l_type = F_RDLCK;
    return file.get() >= 0 && fcntl(file.get(), test_lock, &whole) == 0 && whole.l_type != F_UNLCK;
}

std::unique_ptr<Database> open_to_read(const std::string& folder) {
    const std::string path = database_path(folder);
    if (!exists(path) && errno != EACCES) return nullptr;
    // SQLite would want to make the log's files.
    const bool is_frozen = !exists(path + "-wal") && access(folder.c_str(), W_OK) != 0;
    auto database =
        std::make_unique<Database>(path, is_frozen ? Database::Access::read_frozen : Database::Access::read);
    return has_schema(*database, path) ? std::move(database) : nullptr;
}

void refuse_foreign_store(const std::string& folder) {
    try {
        open_to_read(folder);
    } catch (const InputError&) {
        throw;
    } catch (const std::runtime_error&) {
        return;
    }
}

std::string set_aside(const std::string& folder) {
    const std::string path = database_path(folder);
    const std::string stem = path + local_text(read_clock_ns(CLOCK_REALTIME), ".damaged-%Y%m%d-%H%M%S");
    std::string aside = stem;
    for (int number = 2; exists(aside) || exists(aside + "-wal"); ++number) aside = fmt::format("{}-{}", stem, number);
    // The log goes first, so that a new database can never meet it.
    for (const char* ending : {"-wal", "-shm", ""}) {
        if (std::rename((path + ending).c_str(), (aside + ending).c_str()) != 0 && errno != ENOENT)
            throw_write_error(aside);
    }
    sync_folder(folder);
    return aside;
}

FileDescriptor open_clip(const std::string& folder, const std::string& clip) {
    if (!lies_among_clips(clip)) return FileDescriptor{};
    FileDescriptor file{open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
    std::istringstream names{clip};
    for (std::string name; file.get() >= 0 && std::getline(names, name, '/');)
        file = FileDescriptor{openat(file.get(), name.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC)};
    struct stat status{};
    return file.get() >= 0 && fstat(file.get(), &status) == 0 && S_ISREG(status.st_mode) ? std::move(file)
                                                                                         : FileDescriptor{};
}

bool remove_clip(const std::string& folder, const std::string& clip) {
    if (!lies_among_clips(clip)) return true;  // It was never ours.
    std::string path = folder + "/" + clip;
    if (unlink(path.c_str()) != 0 && errno != ENOENT && errno != ENOTDIR) return false;
    do {
        path.resize(path.rfind('/'));
    } while (path != folder + "/clips" && rmdir(path.c_str()) == 0);
    return true;
}

void remove_unfinished_clips(const std::string& folder) {
    const std::string own = fmt::format(".*.{}.partial", getpid());
    for (const std::string& name : names_in(folder)) {
        const auto matches = [&](const char* pattern) { return fnmatch(pattern, name.c_str(), 0) == 0; };
        if ((matches(".*.wav.*.partial") || matches(".*.flac.*.partial")) && !matches(own.c_str())) {
            unlink(fmt::format("{}/{}", folder, name).c_str());
        }
    }
}

}  // namespace spectrad::storage
