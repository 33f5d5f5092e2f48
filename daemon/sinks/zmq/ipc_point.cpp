#include <fcntl.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <cstddef>
#include <optional>

#include "daemon/common/errors.hpp"
#include "daemon/sinks/zmq/bind_point.hpp"

namespace spectrad {
namespace {

/// Device and inode. No other file can have them while this one is open or bound.
using FileId = std::pair<dev_t, ino_t>;

std::optional<FileId> id_of(const std::string& path, int flags) {
    struct stat status{};
    if (fstatat(AT_FDCWD, path.c_str(), &status, flags) != 0) return std::nullopt;
    return FileId{status.st_dev, status.st_ino};
}

/// A socket file, with PATH.lock beside it to keep a second daemon off; or an abstract name, which needs no lock.
class IpcPoint : public BindPoint {
public:
    explicit IpcPoint(const Address& address)
        : BindPoint(address),
          name_(address.text().substr(address.text().find("://") + 3)),
          lock_path_(name_ + ".lock") {
        name_.copy(&socket_address_.sun_path[0], sizeof socket_address_.sun_path - 1);
        if (is_abstract()) socket_address_.sun_path[0] = '\0';
    }

    FileDescriptor listen() override {
        try {
            refuse_to_replace_file();
            if (!is_abstract()) claim_path();
            FileDescriptor listener = open_socket(SOCK_STREAM);
            if (bind(listener.get(), generic(), size()) != 0 || ::listen(listener.get(), SOMAXCONN) != 0) fail(errno);
            socket_id_ = id_of(name_, AT_SYMLINK_NOFOLLOW);
            return listener;
        } catch (const std::exception&) {
            unlock();  // Whoever can serve the path meanwhile may have it.
            throw;
        }
    }

    bool is_held() override {
        if (is_abstract()) return true;
        if (!socket_id_ || id_of(name_, AT_SYMLINK_NOFOLLOW) != socket_id_) return false;
        lock();  // The socket serves without it, so a failure only means another try next time.
        return true;
    }

private:
    bool is_abstract() const { return address().path().empty(); }
    const sockaddr* generic() const { return reinterpret_cast<const sockaddr*>(&socket_address_); }
    socklen_t size() const { return static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + name_.size()); }

    [[noreturn]] void fail(int error) const {
        if (error == ENOENT) throw AddressAway(complaint("its folder does not exist; create it, or change the path"));
        refuse(error, "check the path, and that this user may write in its folder");
    }

    FileDescriptor open_socket(int type) const {
        return FileDescriptor{
            check_system(socket(AF_UNIX, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0), "bind " + address().text())};
    }

    /// A file named like an abstract socket is most likely a path that was meant.
    void refuse_to_replace_file() const {
        struct stat status{};
        if (lstat(name_.c_str(), &status) == 0 && !S_ISSOCK(status.st_mode)) {
            throw InputError(complaint("that is a file, not a socket; choose another path"));
        }
    }

    /// Takes the lock, and removes a socket file that was only left behind.
    void claim_path() {
        const int lock_error = lock();
        if (lock_error == EWOULDBLOCK) {
            throw std::runtime_error(complaint("another spectrad is publishing there; stop it, or change the path"));
        }
        if (lock_error != 0) fail(lock_error);
        // A datagram socket finds even one that does not listen yet, and its owner notices nothing.
        const FileDescriptor probe = open_socket(SOCK_DGRAM);
        const int error = connect(probe.get(), generic(), size()) == 0 ? 0 : errno;
        if (error == ECONNREFUSED || (error == EACCES && is_left_by_another_user())) {
            unlink(name_.c_str());
        } else if (error == EACCES) {
            throw std::runtime_error(complaint("another user's socket is there; remove it, or change the path"));
        } else if (error != ENOENT) {
            throw std::runtime_error(complaint("another program's socket is there; stop it, or change the path"));
        }
    }

    /// A spectrad makes the socket and the lock as one user, and that one has ended, since the lock is ours.
    bool is_left_by_another_user() const {
        struct stat socket_file{};
        struct stat lock_file{};
        return lstat(name_.c_str(), &socket_file) == 0 && fstat(lock_.get(), &lock_file) == 0 &&
               socket_file.st_uid == lock_file.st_uid && lock_file.st_uid != geteuid();
    }

    /// Returns 0 or an errno. A lock on a file that has been deleted or replaced keeps no one off, so it is taken anew.
    int lock() {
        if (lock_id_ && id_of(lock_path_, 0) == lock_id_) return 0;
        unlock();
        // Without O_NONBLOCK, a FIFO of that name would hold up the daemon.
        FileDescriptor file{open(lock_path_.c_str(), O_RDONLY | O_CREAT | O_NONBLOCK | O_CLOEXEC, 0644)};
        struct stat status{};
        if (file.get() < 0 || flock(file.get(), LOCK_EX | LOCK_NB) != 0 || fstat(file.get(), &status) != 0) {
            return errno;
        }
        lock_ = std::move(file);
        lock_id_ = FileId{status.st_dev, status.st_ino};
        return 0;
    }

    void unlock() {
        lock_ = FileDescriptor{};
        lock_id_.reset();
    }

    std::string name_;
    std::string lock_path_;
    sockaddr_un socket_address_{AF_UNIX, {}};
    FileDescriptor lock_;
    std::optional<FileId> lock_id_;
    std::optional<FileId> socket_id_;
};

}  // namespace

std::unique_ptr<BindPoint> ipc_point(const Address& address) {
    return std::make_unique<IpcPoint>(address);
}

}  // namespace spectrad
