#pragma once

#include <memory>
#include <stdexcept>
#include <string>

#include "daemon/common/file_descriptor.hpp"
#include "daemon/store/database.hpp"

namespace spectrad::storage {

/// Another process is writing to the store.
class Busy : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// The sole right to write to a store, for as long as this lasts.
class FolderLock {
public:
    /// Makes the folder, though not its parent, which may be a disk that is away. Throws.
    explicit FolderLock(const std::string& folder);

    /// Whether the folder has been removed or replaced since, as by unmounting its disk.
    bool has_moved() const;

private:
    std::string path_;
    FileDescriptor file_;
};

/// Of a folder's file system. It is infinite if that cannot be told.
double disk_bytes(const std::string& folder);

/// Throws unless so much can be written, and the disk still has the room that removing old rows takes.
void require_room(const std::string& folder, std::size_t bytes);

bool has_writer(const std::string& folder);

/// Null if there is no database yet. Throws Damage, InputError if it is not for this release, or what the disk says.
std::unique_ptr<Database> open_to_read(const std::string& folder);

/// Throws InputError if the folder holds a database that is not for this release. Any other trouble may pass.
void refuse_foreign_store(const std::string& folder);

/// Gives the database another name, and says which. Nothing of this process may have it open for writing.
std::string set_aside(const std::string& folder);

/// To read. It is -1 unless that is a regular file under the folder's `clips`, reached through no link.
FileDescriptor open_clip(const std::string& folder, const std::string& clip);

/// Removes a clip, and the folders that it leaves empty. Says whether it is gone.
bool remove_clip(const std::string& folder, const std::string& clip);

/// Those that a writer was killed in the middle of.
void remove_unfinished_clips(const std::string& folder);

}  // namespace spectrad::storage
