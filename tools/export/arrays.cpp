#include <fmt/core.h>

#include <cmath>
#include <list>

#include "daemon/common/errors.hpp"
#include "daemon/common/text.hpp"
#include "daemon/common/time_text.hpp"
#include "daemon/sinks/npy/npy_file.hpp"
#include "tools/export/formats.hpp"

namespace spectrad {
namespace {

/// Gathers rows, so that each write is a long one.
class Array {
public:
    Array(OutputFile file, std::string dtype, std::vector<int> row_shape, std::size_t row_bytes)
        : file_(std::move(file), std::move(dtype), std::move(row_shape), row_bytes), row_bytes_(row_bytes) {}

    void add(const void* row) {
        rows_.append(static_cast<const char*>(row), row_bytes_);
        if (rows_.size() > 1 << 16) write();
    }

    std::vector<std::int64_t> finish() {
        write();
        file_.finish();
        return file_.shape();
    }

private:
    void write() {
        file_.append(rows_.data(), static_cast<int>(rows_.size() / row_bytes_));
        rows_.clear();
    }

    NpyFile file_;
    std::size_t row_bytes_;
    std::string rows_;
};

void require_same_frames(const storage::Layout& first, const storage::Layout& other, std::int64_t start_ns) {
    const auto outline = [](const storage::Layout& layout) {
        return std::tie(layout.table.channels, layout.table.titles, layout.table.is_complex, layout.description.unit,
                        layout.description.weighting);
    };
    if (outline(first) == outline(other)) return;
    throw InputError(
        fmt::format("the frames of {} change at {}, and an array has one shape and unit; give that time to "
                    "--to or --from, or export CSV",
                    first.name, local_time_text(start_ns)));
}

}  // namespace

FrameFeed events_as_frames(const EventFeed& events, std::vector<const storage::Layout*> layouts) {
    return {std::move(layouts), [events](const FrameFeed::Take& take) {
                events([&](const storage::Layout& layout, const TimedEvent& event, std::int64_t /*id*/) {
                    take(layout, {event.start_ns,
                                  event.end_ns,
                                  1,
                                  false,
                                  &event.peak,
                                  {{"channel", event.channel}, {"low_hz", event.low_hz}, {"high_hz", event.high_hz}}});
                });
            }};
}

void write_arrays(const FrameFeed& frames, const std::string& path) {
    const auto [folder, name] = split_path(path);
    const bool has_ending = name.size() > 4 && lower_case(name.substr(name.size() - 4)) == ".npy";
    const std::string stem = has_ending ? name.substr(0, name.size() - 4) : name;
    const storage::Layout& first = *frames.layouts.front();
    Json description = Json::parse(first.description.text);
    const std::vector<std::string> extras =
        first.description.has_events ? std::vector<std::string>{"channel", "low_hz", "high_hz"} : first.table.extras;

    Staging staging{folder};
    std::list<Array> arrays;
    description["dtype"] = first.table.is_complex ? "<c8" : "<f4";  // A reload may have changed that of the rows.
    arrays.emplace_back(staging.create(has_ending ? name : name + ".npy"), description["dtype"],
                        description["frame_shape"].get<std::vector<int>>(),
                        first.description.frame_floats() * sizeof(float));
    description["columns"] = Json::array();
    const auto add_column = [&](const std::string& column, const std::string& dtype) {
        arrays.emplace_back(staging.create(fmt::format("{}.{}.npy", stem, column)), dtype, std::vector<int>{},
                            dtype.back() - '0');
        description["columns"].push_back(column);
    };
    for (const char* column : {"start_ns", "end_ns", "clipped"}) add_column(column, "<i8");
    add_column("coverage", "<f4");
    for (const std::string& extra : extras) add_column(extra, "<f8");

    const storage::Layout* latest = &first;
    frames.play([&](const storage::Layout& layout, const TimedFrame& frame) {
        if (std::exchange(latest, &layout) != &layout) require_same_frames(first, layout, frame.start_ns);
        auto array = arrays.begin();
        array++->add(frame.values);
        for (const std::int64_t cell : {frame.start_ns, frame.end_ns, std::int64_t{frame.is_clipped ? 1 : 0}})
            array++->add(&cell);
        array++->add(&frame.coverage);
        for (const std::string& extra : extras) {
            const double cell = frame.extras.contains(extra) && frame.extras[extra].is_number()
                                    ? frame.extras[extra].get<double>()
                                    : NAN;
            array++->add(&cell);
        }
    });
    for (Array& array : arrays) array.finish();
    Json result{{"v", 1},        {"name", first.name}, {"shape", arrays.front().finish()}, {"first_sample", 0},
                {"revision", 0}, {"stored", true}};
    result.update(description);
    const std::string text = to_text(result, 2) + "\n";
    const OutputFile file = staging.create(stem + ".json");
    file.write_at(0, text.data(), text.size());
    file.sync();
    staging.commit();
}

}  // namespace spectrad
