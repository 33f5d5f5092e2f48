#include "tools/monitor/errand.hpp"

#include <stdexcept>
#include <utility>

#include "daemon/common/errors.hpp"
#include "daemon/common/log.hpp"

namespace spectrad::monitor {
namespace {

constexpr std::size_t most_waiting_bytes = 1 << 18;

struct PeerGone : std::exception {};

}  // namespace

Errand::Errand(std::function<Response()> work, std::function<void()> suspend, std::function<void()> resume)
    : suspend_(std::move(suspend)), resume_(std::move(resume)), thread_([this, own = std::move(work)] { run(own); }) {}

Errand::~Errand() {
    cancel();
    thread_.join();
}

void Errand::run(const std::function<Response()>& work) {
    Response response = answer_with(work);
    const auto stream = std::exchange(response.stream, nullptr);
    Progress ending = Progress::done;
    std::unique_lock lock{mutex_};
    if (!is_cancelled_) response_ = std::move(response);
    if (stream && !is_cancelled_) {
        is_streamed_ = true;
        progress_ = Progress::streaming;
        wake();
        lock.unlock();
        try {
            stream([this](const std::string& bytes) { send(bytes); });
        } catch (const PeerGone&) {
            ending = Progress::broken;
        } catch (const std::exception& error) {
            log::warn("a download was broken off: {}", explain(error));
            ending = Progress::broken;
        }
        lock.lock();
    }
    progress_ = ending;
    wake();
}

void Errand::send(const std::string& bytes) {
    std::unique_lock lock{mutex_};
    has_room_.wait(lock, [this] { return is_cancelled_ || waiting_.size() < most_waiting_bytes; });
    if (is_cancelled_) throw PeerGone{};
    waiting_ += bytes;
    if (!waiting_.empty()) wake();
}

std::optional<Response> Errand::take_response() {
    const std::scoped_lock lock{mutex_};
    if (progress_ != Progress::working || is_cancelled_) return std::move(response_);
    sleep();
    return std::nullopt;
}

bool Errand::is_streamed() const {
    const std::scoped_lock lock{mutex_};
    return is_streamed_;
}

Errand::Progress Errand::take_more(std::string& bytes) {
    const std::scoped_lock lock{mutex_};
    if (is_cancelled_) return Progress::broken;
    bytes.swap(waiting_);
    has_room_.notify_one();
    if (bytes.empty() && progress_ == Progress::streaming) sleep();
    return progress_;
}

void Errand::cancel() {
    const std::scoped_lock lock{mutex_};
    is_cancelled_ = true;
    has_room_.notify_one();
    wake();
}

bool Errand::has_ended() const {
    const std::scoped_lock lock{mutex_};
    return progress_ == Progress::done || progress_ == Progress::broken;
}

void Errand::sleep() {
    is_suspended_ = true;
    suspend_();
}

void Errand::wake() {
    if (std::exchange(is_suspended_, false)) resume_();
}

}  // namespace spectrad::monitor
