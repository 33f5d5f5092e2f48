#include "tools/monitor/listen_address.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>

#include <cstring>

#include "daemon/common/errors.hpp"
#include "daemon/common/text.hpp"

namespace spectrad::monitor {
namespace {

/// The host in lower case, and the port, which may be empty.
std::pair<std::string, std::string> split_port(const std::string& text) {
    const std::size_t colon = text.rfind(':');
    if (colon == std::string::npos || text.back() == ']') return {lower_case(text), ""};
    return {lower_case(text.substr(0, colon)), text.substr(colon + 1)};
}

/// Of a host such as `[::1]`.
bool parse_ipv6(const std::string& host, in6_addr& address) {
    return host.size() > 2 && host.front() == '[' && host.back() == ']' &&
           inet_pton(AF_INET6, host.substr(1, host.size() - 2).c_str(), &address) == 1;
}

}  // namespace

bool is_loopback_host(const std::string& host_and_port) {
    const std::string host = split_port(host_and_port).first;
    in_addr address{};
    if (inet_pton(AF_INET, host.c_str(), &address) == 1) return ntohl(address.s_addr) >> 24U == IN_LOOPBACKNET;
    if (in6_addr six{}; parse_ipv6(host, six)) return std::memcmp(&six, &in6addr_loopback, sizeof six) == 0;
    return host == "localhost";
}

ListenAddress::ListenAddress(const std::string& text) {
    const auto [name, digits] = split_port(text);
    host = name == "localhost" ? "127.0.0.1" : name;
    const bool has_port = !digits.empty() && digits.size() <= 5 &&
                          digits.find_first_not_of("0123456789") == std::string::npos && std::stoi(digits) <= 65535;
    const std::uint16_t port = htons(static_cast<std::uint16_t>(has_port ? std::stoi(digits) : 0));

    sockaddr_in four{AF_INET, port, {}, {}};
    sockaddr_in6 six{AF_INET6, port, 0, {}, 0};
    if (has_port && inet_pton(AF_INET, host.c_str(), &four.sin_addr) == 1) {
        size = sizeof four;
        std::memcpy(&address, &four, size);
    } else if (has_port && parse_ipv6(host, six.sin6_addr)) {
        size = sizeof six;
        std::memcpy(&address, &six, size);
    } else {
        throw InputError(
            fmt::format("--listen: '{}' is not an IP address and a port; write 127.0.0.1:8080, "
                        "[::1]:8080, or 0.0.0.0:8080 for every network",
                        printable(text)));
    }
}

FileDescriptor ListenAddress::listen() {
    FileDescriptor listening{check_system(socket(address.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0),
                                          "open a socket for " + host)};
    const int yes = 1;
    check_system(setsockopt(listening.get(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes), "reuse the monitor's port");
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    if (bind(listening.get(), generic, size) < 0 || ::listen(listening.get(), SOMAXCONN) < 0) {
        const std::string reason = errno_text();
        throw std::runtime_error(
            fmt::format("cannot listen on {}: {}; choose another address with --listen", host_and_port(), reason));
    }
    check_system(getsockname(listening.get(), generic, &size), "read the monitor's port");
    return listening;
}

std::string ListenAddress::host_and_port() const {
    sockaddr_in start{};  // Both families keep the port in the same place.
    std::memcpy(&start, &address, sizeof start);
    return fmt::format("{}:{}", host, ntohs(start.sin_port));
}

}  // namespace spectrad::monitor
