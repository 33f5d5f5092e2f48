#include "tools/monitor/http.hpp"

#include <microhttpd.h>
#include <sys/socket.h>

#include <algorithm>
#include <list>
#include <stdexcept>
#include <utility>

#include "daemon/common/descriptors.hpp"
#include "daemon/common/text.hpp"

namespace spectrad::monitor {
namespace {

constexpr std::size_t max_connections = 256;
/// What one page and a scraper need, however few descriptors there are.
constexpr std::size_t min_connections = 8;
constexpr std::size_t connection_bytes = 65536;  ///< A request may take half.
constexpr std::size_t max_unsent_bytes = std::size_t{128} << 20U;
constexpr unsigned idle_s = 30;

using Verdict = decltype(MHD_YES);  // An int before libmicrohttpd 0.9.71.

std::string header_of(MHD_Connection* connection, const char* name) {
    const char* value = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
    return value != nullptr ? value : "";
}

Request request_of(MHD_Connection* connection, const char* path) {
    Request request{path, {}, header_of(connection, "Host"), header_of(connection, "Sec-Fetch-Site")};
    const auto add = [](void* query, MHD_ValueKind /*kind*/, const char* name, const char* value) {
        static_cast<decltype(Request::query)*>(query)->emplace(name, value != nullptr ? value : "");
        return MHD_YES;
    };
    MHD_get_connection_values(connection, MHD_GET_ARGUMENT_KIND, add, &request.query);
    return request;
}

}  // namespace

/// At a limit libmicrohttpd would turn newcomers away, so a few idle peers could lock a scraper out. This closes the
/// idlest first.
class Http::Server {
public:
    Server(FileDescriptor listening, Handler handler, int spare_descriptors)
        : handler_(std::move(handler)), spare_descriptors_(spare_descriptors) {
        daemon_.reset(MHD_start_daemon(MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, nullptr, nullptr, &on_request,
                                       this, MHD_OPTION_LISTEN_SOCKET, listening.get(), MHD_OPTION_CONNECTION_TIMEOUT,
                                       idle_s, MHD_OPTION_CONNECTION_LIMIT, unsigned{2 * max_connections},
                                       MHD_OPTION_CONNECTION_MEMORY_LIMIT, connection_bytes,
                                       MHD_OPTION_NOTIFY_CONNECTION, &on_connection, this, MHD_OPTION_END));
        if (!daemon_) throw std::runtime_error("cannot start the monitor's HTTP server; raise `ulimit -n` or `-u`");
        listening.release();
    }

private:
    struct Peer {
        Server& server;
        int socket;
        bool is_shed = false;
        std::string unsent{};
    };

    static void on_connection(void* self, MHD_Connection* connection, void** peer,
                              MHD_ConnectionNotificationCode code) {
        Server& server = *static_cast<Server*>(self);
        if (code == MHD_CONNECTION_NOTIFY_CLOSED) {
            server.peers_.remove_if([&](const Peer& each) { return &each == *peer; });
            return;
        }
        server.peers_.push_front(
            {server, MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd});
        *peer = &server.peers_.front();
        server.shed(!has_free_descriptors(server.spare_descriptors_));
    }

    static Verdict on_request(void* self, MHD_Connection* connection, const char* path, const char* method,
                              const char* /*version*/, const char* /*upload*/, std::size_t* upload_bytes,
                              void** state) {
        Server& server = *static_cast<Server*>(self);
        const bool only_reads = method == std::string{"GET"} || method == std::string{"HEAD"};
        if (!only_reads) return server.answer(connection, {405, "Only GET and HEAD are served.\n"});
        // An answer to the first call, which comes before any body, would end the connection.
        if (std::exchange(*state, self) == nullptr) return MHD_YES;
        if (std::exchange(*upload_bytes, 0) > 0) return MHD_YES;
        try {
            return server.answer(connection, server.handler_(request_of(connection, path)));
        } catch (const std::exception& error) {
            return server.answer(connection, {500, printable(error.what()) + "\n"});
        }
    }

    Verdict answer(MHD_Connection* connection, Response response) {
        Peer& peer = *static_cast<Peer*>(
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context);
        const auto read = [](void* own, std::uint64_t position, char* into, std::size_t most) -> ssize_t {
            Peer& reader = *static_cast<Peer*>(own);
            if (reader.is_shed) return MHD_CONTENT_READER_END_WITH_ERROR;
            reader.server.note_activity(reader);
            const std::size_t count = reader.unsent.copy(into, most, position);
            if (position + count == reader.unsent.size()) std::string{}.swap(reader.unsent);
            return static_cast<ssize_t>(count);
        };
        const std::unique_ptr<MHD_Response, void (*)(MHD_Response*)> reply{
            MHD_create_response_from_callback(response.body.size(), connection_bytes, read, &peer, nullptr),
            MHD_destroy_response};
        if (!reply || peer.is_shed) return MHD_NO;
        for (const auto& [name, value] : {std::pair{"Content-Type", response.type.c_str()},
                                          {"Allow", "GET, HEAD"},
                                          {"Cache-Control", "no-store"},
                                          {"Content-Security-Policy", "default-src 'self'; base-uri 'none'"},
                                          {"Cross-Origin-Resource-Policy", "same-origin"},
                                          {"X-Content-Type-Options", "nosniff"}}) {
            MHD_add_response_header(reply.get(), name, value);
        }
        peer.unsent = std::move(response.body);
        note_activity(peer);
        shed(false);
        return MHD_queue_response(connection, response.status, reply.get());
    }

    void note_activity(const Peer& peer) {
        const auto is_it = [&](const Peer& each) { return &each == &peer; };
        peers_.splice(peers_.begin(), peers_, std::find_if(peers_.begin(), peers_.end(), is_it));
    }

    /// Past a limit, closes the connections that have been still for longest.
    void shed(bool lacks_descriptors) {
        const std::size_t open =
            std::count_if(peers_.begin(), peers_.end(), [](const Peer& peer) { return !peer.is_shed; });
        const std::size_t most =
            lacks_descriptors ? std::clamp(open - 1, min_connections, max_connections) : max_connections;
        std::size_t kept = 0;
        std::size_t unsent_bytes = 0;
        for (Peer& peer : peers_) {
            if (peer.is_shed) continue;
            unsent_bytes += peer.unsent.size();
            if (++kept <= most && (peer.unsent.empty() || unsent_bytes <= max_unsent_bytes)) continue;
            peer.is_shed = true;
            std::string{}.swap(peer.unsent);  // Frees it, as clearing would not.
            shutdown(peer.socket, SHUT_RDWR);
        }
    }

    Handler handler_;
    int spare_descriptors_;
    std::list<Peer> peers_;  ///< The most lately active first.
    std::unique_ptr<MHD_Daemon, void (*)(MHD_Daemon*)> daemon_{nullptr, MHD_stop_daemon};
};

Http::Http(FileDescriptor listening, Handler handler, int spare_descriptors)
    : server_(std::make_unique<Server>(std::move(listening), std::move(handler), spare_descriptors)) {}

Http::~Http() = default;

}  // namespace spectrad::monitor
