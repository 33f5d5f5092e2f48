#include "tools/monitor/views.hpp"

#include <nlohmann/json.hpp>

#include "daemon/common/clock.hpp"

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
    using nlohmann::json;
    json header{{"view", id}, {"after", made}, {"width", thinner.width()}, {"message_s", message_s}};
    if (request.view != id) {
        header["layout"] = {
            {"stream", json::parse(stream.text)}, {"edges", thinner.edges()}, {"y_edges", thinner.y_edges()}};
        const Axis& last = stream.axes.back();
        for (std::size_t band = 0; last.scale == "log" && band < stream.bins; ++band) {
            header["layout"]["band_names"].push_back(place_name(last, band));
        }
    }

    const std::uint64_t oldest = made - columns.size();
    const std::uint64_t first = request.view == id ? request.after : oldest;
    json& described = header["columns"] = json::array();
    std::string values;
    for (std::uint64_t index = std::max(first, oldest); index < made; ++index) {
        const Column& column = columns[index - oldest];
        described.push_back({{"time_s", column.time_s},
                             {"duration_s", column.duration_s},
                             {"gap", column.follows_gap},
                             {"unseen", index == oldest && first < oldest},
                             {"clipped", column.is_clipped},
                             {"peak", {column.peak_plane, column.peak_bin}}});
        if (const std::optional<ToldEvent>& event = column.event) {
            described.back()["event"] = {{"id", event->id},
                                         {"has_ended", event->has_ended},
                                         {"start_s", to_seconds(event->start_ns)},
                                         {"end_s", to_seconds(event->end_ns)},
                                         {"peak", event->peak},
                                         {"channel", event->channel},
                                         {"label", event->label},
                                         {"low_hz", event->low_hz},
                                         {"high_hz", event->high_hz},
                                         {"clip", event->clip}};
        }
        values.append(reinterpret_cast<const char*>(column.values.data()), column.values.size() * sizeof(float));
    }
    return header.dump() + "\n" + values;
}

}  // namespace spectrad::monitor
