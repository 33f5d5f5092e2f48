#include "tools/monitor/views.hpp"

#include "daemon/common/clock.hpp"
#include "tools/monitor/encoding.hpp"

namespace spectrad::monitor {
namespace {

constexpr std::size_t kept_columns = 256;
constexpr std::size_t kept_images = 4;  // A page shows only the newest.
constexpr std::int64_t view_life_ns = 5 * ns_per_s;

}  // namespace

// From the clock, so that a page does not take a restarted monitor's view for the one that it had.
Views::Views() : next_id_(read_clock_ns(CLOCK_REALTIME) / 1000) {}

std::set<Topic> Views::wanted() {
    const std::scoped_lock lock{mutex_};
    std::set<Topic> topics;
    for (auto view = views_.begin(); view != views_.end();) {
        if (mono_now_ns() - view->second->polled_ns > view_life_ns) {
            view = views_.erase(view);
        } else {
            topics.insert((view++)->first.first);
        }
    }
    return topics;
}

void Views::take(const Message& message, const std::string& /*endpoint*/) {
    std::vector<std::shared_ptr<View>> takers;
    {
        const std::scoped_lock lock{mutex_};
        for (const auto& [key, view] : views_) {
            const bool is_its_topic = key.first.stream == message.stream && key.first.node == message.node;
            if (is_its_topic && view->twin_runs.count(message.run) == 0) takers.push_back(view);
        }
    }
    for (const std::shared_ptr<View>& view : takers) {
        if (!view->stream.describes(message)) continue;
        std::vector<Column> columns = view->thinner.take(message);
        const std::scoped_lock lock{mutex_};
        view->add(std::move(columns), message);
    }
}

void Views::View::add(std::vector<Column> more, const Message& message) {
    message_s = stream.frame_s * static_cast<double>(message.shape.front());
    made += more.size();
    for (Column& column : more) columns.push_back(std::move(column));
    const std::size_t kept = stream.look == Description::Look::image ? kept_images : kept_columns;
    while (columns.size() > kept) columns.pop_front();
}

std::optional<std::string> Views::poll(const ViewRequest& request, ViewSource source) {
    const std::scoped_lock lock{mutex_};
    const auto key = std::make_pair(request.topic, request.plane);
    if (views_.count(key) == 0 && views_.size() >= max_views) return std::nullopt;
    std::shared_ptr<View>& view = views_[key];
    if (!view || view->stream.text != source.stream.text) {
        view = std::make_shared<View>(next_id_++, source.stream, request.plane);
        if (source.newest) view->add(view->thinner.take(*source.newest), *source.newest);
    }
    view->twin_runs = std::move(source.twin_runs);
    view->polled_ns = mono_now_ns();
    return view->encode(request);
}

std::size_t Views::size() const {
    const std::scoped_lock lock{mutex_};
    return views_.size();
}

std::string Views::View::encode(const ViewRequest& request) const {
    EncodedColumns answer;
    answer.header.update({{"view", id}, {"after", made}, {"width", thinner.width()}, {"message_s", message_s}});
    if (request.view != id) answer.header["layout"] = encode_layout(stream, thinner);
    const std::uint64_t oldest = made - columns.size();
    const std::uint64_t first = request.view == id ? request.after : oldest;
    for (std::uint64_t index = std::max(first, oldest); index < made; ++index)
        answer.add(columns[index - oldest])["unseen"] = index == oldest && first < oldest;
    return answer.text();
}

}  // namespace spectrad::monitor
