#pragma once

// Before it binds an ipc address, ZeroMQ unlinks whatever has that name, even another program's socket or a file.

#include "clients/cpp/address.hpp"
#include "daemon/common/file_descriptor.hpp"

namespace spectrad {

/// Call before each bind. Throws InputError if that would unlink anything but a socket.
void refuse_to_replace_file(const Address& address);

/// Claims the address's path, if it has one, for as long as the result is kept. Throws if it is in use.
FileDescriptor lock_socket_path(const Address& address);

}  // namespace spectrad
