#include "tools/monitor/http.hpp"

#include <microhttpd.h>
#include <sys/socket.h>

#include <algorithm>
#include <list>
#include <mutex>
#include <stdexcept>
#include <utility>

#include "daemon/common/descriptors.hpp"
#include "tools/monitor/errand.hpp"

namespace spectrad::monitor {
namespace {

constexpr std::size_t max_connections = 256;
/// What one page and a scraper need, however few descriptors there are.
constexpr std::size_t min_connections = 8;
constexpr std::size_t connection_bytes = 65536;  ///< A request may take half.
constexpr std::size_t max_unsent_bytes = std::size_t{128} << 20U;
constexpr unsigned idle_s = 30;
constexpr std::size_t max_errands = 16;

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
        daemon_.reset(MHD_start_daemon(
            MHD_USE_POLL_INTERNAL_THREAD | MHD_ALLOW_SUSPEND_RESUME, 0, nullptr, nullptr, &on_request, this,
            MHD_OPTION_LISTEN_SOCKET, listening.get(), MHD_OPTION_CONNECTION_TIMEOUT, idle_s,
            MHD_OPTION_CONNECTION_LIMIT, unsigned{2 * max_connections}, MHD_OPTION_CONNECTION_MEMORY_LIMIT,
            connection_bytes, MHD_OPTION_NOTIFY_CONNECTION, &on_connection, this, MHD_OPTION_END));
        if (!daemon_) throw std::runtime_error("cannot start the monitor's HTTP server; raise `ulimit -n` or `-u`");
        listening.release();
    }

    /// libmicrohttpd must not be stopped while a connection is suspended.
    ~Server() {
        const std::scoped_lock lock{errands_mutex_};
        is_stopping_ = true;
        for (const std::shared_ptr<Errand>& errand : errands_) errand->cancel();
    }

private:
    struct Peer {
        Server& server;
        int socket;
        bool is_shed = false;
        std::string unsent{};
        std::uint64_t unsent_from = 0;  ///< Its place in the body.
        std::shared_ptr<Errand> errand{};

        void end_errand() {
            if (errand) std::exchange(errand, nullptr)->cancel();
        }
    };

    static Peer& peer_of(MHD_Connection* connection) {
        return *static_cast<Peer*>(
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context);
    }

    static void on_connection(void* self, MHD_Connection* connection, void** peer,
                              MHD_ConnectionNotificationCode code) {
        Server& server = *static_cast<Server*>(self);
        if (code == MHD_CONNECTION_NOTIFY_CLOSED) {
            if (*peer != nullptr) static_cast<Peer*>(*peer)->end_errand();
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
        Peer& peer = peer_of(connection);
        if (*state == nullptr) peer.end_errand();
        const bool is_head = method == std::string{"HEAD"};
        if (method != std::string{"GET"} && !is_head)
            return server.answer(connection, {405, "Only GET and HEAD are served.\n"});
        // An answer to the first call, which comes before any body, would end the connection.
        if (std::exchange(*state, self) == nullptr) return MHD_YES;
        if (std::exchange(*upload_bytes, 0) > 0) return MHD_YES;
        if (!peer.errand) {
            Response response = answer_with([&] { return server.start(connection, path); });
            if (!peer.errand) return server.answer(connection, std::move(response));
        }
        std::optional<Response> response = peer.errand->take_response();
        if (!response) return MHD_YES;  // This is called again when there is one.
        const bool is_streamed = peer.errand->is_streamed();
        if (is_head || !is_streamed) peer.end_errand();
        return server.answer(connection, std::move(*response), is_streamed);
    }

    /// Gives the answer, or else gives the peer an errand.
    Response start(MHD_Connection* connection, const char* path) {
        Response response = handler_(request_of(connection, path));
        if (!response.later) return response;
        const std::scoped_lock lock{errands_mutex_};
        errands_.remove_if([](const auto& errand) { return errand.use_count() == 1 && errand->has_ended(); });
        if (is_stopping_ || errands_.size() >= max_errands)
            return {503, "The monitor is busy with other pages' history or downloads. Try again shortly.\n"};
        peer_of(connection).errand = errands_.emplace_back(std::make_shared<Errand>(
            std::move(response.later), [=] { MHD_suspend_connection(connection); },
            [=] { MHD_resume_connection(connection); }));
        return {};
    }

    static ssize_t on_read(void* own, std::uint64_t position, char* into, std::size_t most) {
        Peer& peer = *static_cast<Peer*>(own);
        if (peer.is_shed) return MHD_CONTENT_READER_END_WITH_ERROR;
        peer.server.note_activity(peer);
        if (peer.unsent.empty() && peer.errand) {
            peer.unsent_from = position;
            const Errand::Progress progress = peer.errand->take_more(peer.unsent);
            if (peer.unsent.empty() && progress == Errand::Progress::streaming) return 0;
            if (peer.unsent.empty()) {
                peer.end_errand();
                return progress == Errand::Progress::done ? MHD_CONTENT_READER_END_OF_STREAM
                                                          : MHD_CONTENT_READER_END_WITH_ERROR;
            }
        }
        const std::size_t offset = position - peer.unsent_from;
        const std::size_t count = peer.unsent.copy(into, most, offset);
        if (offset + count == peer.unsent.size()) std::string{}.swap(peer.unsent);
        return static_cast<ssize_t>(count);
    }

    Verdict answer(MHD_Connection* connection, Response response, bool is_streamed = false) {
        Peer& peer = peer_of(connection);
        const std::unique_ptr<MHD_Response, void (*)(MHD_Response*)> reply{
            MHD_create_response_from_callback(is_streamed ? MHD_SIZE_UNKNOWN : response.body.size(), connection_bytes,
                                              &on_read, &peer, nullptr),
            MHD_destroy_response};
        if (!reply || peer.is_shed) return MHD_NO;
        for (const auto& [name, value] :
             {std::pair{"Content-Type", response.type.c_str()},
              {"Allow", "GET, HEAD"},
              {"Cache-Control", "no-store"},
              {"Content-Security-Policy", "default-src 'self'; media-src blob:; base-uri 'none'"},
              {"Cross-Origin-Resource-Policy", "same-origin"},
              {"X-Content-Type-Options", "nosniff"}}) {
            MHD_add_response_header(reply.get(), name, value);
        }
        peer.unsent = std::move(response.body);
        peer.unsent_from = 0;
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
            if (peer.errand) peer.errand->cancel();
        }
    }

    Handler handler_;
    int spare_descriptors_;
    std::mutex errands_mutex_;
    std::list<std::shared_ptr<Errand>> errands_;  ///< Each outlasts its peer, so that this thread never waits for one.
    bool is_stopping_ = false;
    std::list<Peer> peers_;  ///< The most lately active first.
    std::unique_ptr<MHD_Daemon, void (*)(MHD_Daemon*)> daemon_{nullptr, MHD_stop_daemon};
};

Http::Http(FileDescriptor listening, Handler handler, int spare_descriptors)
    : server_(std::make_unique<Server>(std::move(listening), std::move(handler), spare_descriptors)) {}

Http::~Http() = default;

}  // namespace spectrad::monitor
