#pragma once

// ZeroMQ is handed sockets that already listen. Its own bind would first unlink whatever has an ipc address's name,
// even a file or another program's socket, and could not say later whether the address still leads to it.

#include <memory>
#include <stdexcept>
#include <string>

#include "daemon/common/errors.hpp"
#include "daemon/common/file_descriptor.hpp"
#include "protocol/address.hpp"

namespace spectrad {

/// An IP address, an interface or a folder is not there, and may yet come.
class AddressAway : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Where an endpoint listens. Every error names the address, the cause and a remedy.
class BindPoint {
public:
    virtual ~BindPoint() = default;

    /// A new socket that listens there. Throws AddressAway, or another error if something is in the way.
    virtual FileDescriptor listen() = 0;

    /// Whether the address still leads to the last such socket, which must be open. Throws AddressAway if it leads
    /// nowhere for now, and may lead there again.
    virtual bool is_held() = 0;

protected:
    explicit BindPoint(const Address& address) : address_(address) {}

    const Address& address() const { return address_; }

    std::string complaint(const std::string& cause) const { return "cannot bind " + address_.text() + ": " + cause; }

    /// Throws for an errno. `remedy` is for any but that of an address in use.
    [[noreturn]] void refuse(int error, const char* remedy) const {
        if (error == EADDRINUSE) remedy = "stop the program that holds it, or change publish.bind";
        throw std::runtime_error(complaint(errno_text(error) + "; " + remedy));
    }

private:
    Address address_;
};

std::unique_ptr<BindPoint> tcp_point(const Address& address);
std::unique_ptr<BindPoint> ipc_point(const Address& address);

}  // namespace spectrad
