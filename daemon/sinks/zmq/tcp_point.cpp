#include <net/if.h>
#include <netinet/in.h>

#include <algorithm>

#include "daemon/common/future.hpp"
#include "daemon/sinks/zmq/bind_point.hpp"
#include "daemon/sinks/zmq/ip_address.hpp"

namespace spectrad {
namespace {

/// Whether an interface could ever have this name. A mistyped IP address is not worth waiting for.
bool may_be_interface(const std::string& name) {
    return name.size() < IFNAMSIZ && name.find_first_not_of("0123456789.:") != std::string::npos &&
           name.find("::") == std::string::npos;
}

/// A port on an IP address, on all of them, or on whichever an interface has.
class TcpPoint : public BindPoint {
public:
    explicit TcpPoint(const Address& address)
        : BindPoint(address), host_(address.host()), family_(address.is_ipv6() ? AF_INET6 : AF_INET) {
        if (host_ == "*") host_ = family_ == AF_INET6 ? "::" : "0.0.0.0";
        is_interface_ = !parse_ip_address(host_.substr(0, host_.find('%')), family_);
        if (!is_interface_) return;
        if (!may_be_interface(host_)) {
            throw std::runtime_error(complaint("that is no IP address or interface; check the address under publish"));
        }
        candidates_ = interface_addresses(host_, family_);
    }

    FileDescriptor listen() override {
        look();
        const IpAddress wanted = candidates_.front().with_port(address().port());
        FileDescriptor listener{socket(family_, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)};
        const auto set = [&](int level, int option, int value) {
            return setsockopt(listener.get(), level, option, &value, sizeof value) == 0;
        };
        if (listener.get() < 0 || !set(SOL_SOCKET, SO_REUSEADDR, 1) ||
            (family_ == AF_INET6 && !set(IPPROTO_IPV6, IPV6_V6ONLY, 0)) ||
            bind(listener.get(), wanted.generic(), wanted.size) != 0 || ::listen(listener.get(), SOMAXCONN) != 0) {
            fail(errno);
        }
        bound_ = candidates_.front();
        return listener;
    }

    bool is_held() override {
        look();
        if (std::count(candidates_.begin(), candidates_.end(), bound_) == 0) return false;
        if (is_away(bound_)) fail(EADDRNOTAVAIL);
        return true;
    }

private:
    [[noreturn]] void fail(int error) const {
        if (error == EADDRNOTAVAIL || error == ENODEV) {
            throw AddressAway(complaint(
                is_interface_ ? "no interface of that name has an address; bring it up, or name one from `ip address`"
                              : "this machine does not have that address; bring its network up, or change it"));
        }
        refuse(error, "check the address under publish");
    }

    /// Finds what the host stands for, and throws if that is nothing. An interface's answer is that to the last call.
    void look() {
        if (!is_interface_) {
            candidates_.clear();
            if (const auto parsed = parse_ip_address(host_, family_)) candidates_.push_back(*parsed);
        } else if (!asking_.valid() || is_ready(asking_)) {
            if (asking_.valid()) candidates_ = asking_.get();
            asking_ = std::async(std::launch::async, interface_addresses, host_, family_);
        }
        if (candidates_.empty()) fail(ENODEV);
    }

    std::string host_;
    int family_;
    bool is_interface_ = false;
    std::vector<IpAddress> candidates_;
    std::future<std::vector<IpAddress>> asking_;
    IpAddress bound_;
};

}  // namespace

std::unique_ptr<BindPoint> tcp_point(const Address& address) {
    return std::make_unique<TcpPoint>(address);
}

}  // namespace spectrad
