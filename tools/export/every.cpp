#include <fmt/format.h>

#include <cmath>
#include <map>

#include "daemon/common/clock.hpp"
#include "daemon/common/errors.hpp"
#include "daemon/common/log.hpp"
#include "daemon/reading/combining.hpp"
#include "tools/export/formats.hpp"

namespace spectrad {
namespace {

/// One value of one interval, so far.
struct Sum {
    double total = 0;
    double heard_ns = 0;

    void add(const CombineRule& rule, double value, double weight_ns) {
        if (std::isnan(value) || weight_ns <= 0) return;
        if (rule.way == Combine::highest) total = heard_ns > 0 ? std::max(total, value) : value;
        if (rule.way == Combine::lowest) total = heard_ns > 0 ? std::min(total, value) : value;
        if (rule.way == Combine::mean) total += weight_ns * rule.energy_of(value);
        if (rule.way == Combine::sum) total += rule.energy_of(value);
        heard_ns += weight_ns;
    }

    float result(const CombineRule& rule) const {
        if (heard_ns == 0) return NAN;
        if (rule.way == Combine::highest || rule.way == Combine::lowest) return static_cast<float>(total);
        return static_cast<float>(rule.value_of(rule.way == Combine::mean ? total / heard_ns : total));
    }
};

class Combiner {
public:
    Combiner(const std::vector<const storage::Layout*>& layouts, std::int64_t length_ns)
        : length_ns_(length_ns), channels_(union_of(layouts, &Table::channels)) {
        choose_titles(layouts);
        layout_.emplace(layouts.front()->name, describe(layouts));
        sums_.resize(channels_.size() * titles_.size());
    }

    const storage::Layout& layout() const { return layout_.value(); }

    void add(const storage::Layout& layout, const TimedFrame& frame, const FrameFeed::Take& take) {
        const std::int64_t middle_ns = frame.start_ns + (frame.end_ns - frame.start_ns) / 2;
        if (middle_ns >= interval_.end_ns || heard_ns_ == 0) {
            flush(take);
            interval_ = local_interval_at(middle_ns, length_ns_);
        }
        const double weight_ns = frame.coverage * static_cast<double>(frame.end_ns - frame.start_ns);
        heard_ns_ += weight_ns;
        is_clipped_ = is_clipped_ || frame.is_clipped;
        overhang_ns_ = std::max({overhang_ns_, interval_.start_ns - frame.start_ns, frame.end_ns - interval_.end_ns});
        const Places& places = places_of_layout(layout);
        for (std::size_t channel = 0; channel < channels_.size(); ++channel) {
            for (std::size_t title = 0; places.channels[channel] && title < titles_.size(); ++title) {
                if (!places.titles[title]) continue;
                const std::size_t place = places.channels[channel].value_or(0) * layout.table.titles.size() +
                                          places.titles[title].value_or(0);
                sums_[channel * titles_.size() + title].add(rules_[title], frame.values[place], weight_ns);
            }
        }
    }

    void flush(const FrameFeed::Take& take) {
        if (heard_ns_ == 0) return;
        std::vector<float> values(sums_.size());
        for (std::size_t index = 0; index < sums_.size(); ++index) {
            values[index] = std::exchange(sums_[index], {}).result(rules_[index % rules_.size()]);
        }
        const double share = std::exchange(heard_ns_, 0) / static_cast<double>(interval_.end_ns - interval_.start_ns);
        take(layout(), {interval_.start_ns, interval_.end_ns, static_cast<float>(std::min(share, 1.0)),
                        std::exchange(is_clipped_, false), values.data()});
    }

    void warn_of_overhang() const {
        if (overhang_ns_ <= length_ns_ / 100) return;
        log::warn(
            "frames of {} reach up to {:.4g} s past the interval that their middle is in; for exact intervals, give "
            "the stream `align: clock` and an interval_ms that divides --every",
            layout().name, to_seconds(overhang_ns_));
    }

private:
    struct Places {
        std::vector<std::optional<std::size_t>> channels;
        std::vector<std::optional<std::size_t>> titles;
    };

    void choose_titles(const std::vector<const storage::Layout*>& layouts) {
        const std::vector<std::string> all = union_of(layouts, &Table::titles);
        std::vector<CombineRule> rules(all.size());
        for (const storage::Layout* layout : layouts) {
            const auto places = places_of(all, layout->table.titles);
            for (std::size_t index = 0; index < all.size(); ++index) {
                if (const auto place = places[index]) rules[index] = combine_rule(layout->description, *place);
            }
        }
        std::vector<std::string> left_out = union_of(layouts, &Table::extras);
        for (std::size_t index = 0; index < all.size(); ++index) {
            (rules[index].way == Combine::none ? left_out : titles_).push_back(all[index]);
            if (rules[index].way != Combine::none) rules_.push_back(rules[index]);
        }
        const std::string& name = layouts.front()->name;
        if (titles_.empty())
            throw InputError(fmt::format("no value of {} can be combined over time; leave out --every", name));
        if (!left_out.empty()) {
            log::warn("left out, as they cannot be combined: {}; for those, store {} at that interval",
                      fmt::join(left_out, ", "), name);
        }
    }

    Description describe(const std::vector<const storage::Layout*>& layouts) const {
        const storage::Layout& first = *layouts.front();
        Json fields = Json::parse(first.description.text);
        const double hop = std::round(to_seconds(length_ns_) * first.description.rate_hz);
        fields.update({{"hop", static_cast<std::int64_t>(hop)},
                       {"span", static_cast<std::int64_t>(hop)},
                       {"align", "clock"},
                       {"columns", Json::array()}});
        if (channels_ == first.table.channels && titles_ == first.table.titles) return read_description(fields);
        Json channel{{"name", "channel"}};
        for (const std::string& name : channels_) channel["values"].push_back(std::strtol(name.c_str(), nullptr, 10));
        Json metric{{"name", "metric"}, {"labels", titles_}};
        for (const CombineRule& rule : rules_) metric["units"].push_back(rule.unit);
        for (const char* key : {"combine", "units", "centers_hz", "first_hz", "bin_hz"}) fields.erase(key);
        fields.update({{"axes", {channel, metric}}, {"frame_shape", {channels_.size(), titles_.size()}}});
        return read_description(fields);
    }

    const Places& places_of_layout(const storage::Layout& layout) {
        const auto [places, is_new] = places_.try_emplace(&layout);
        if (is_new)
            places->second = {places_of(channels_, layout.table.channels), places_of(titles_, layout.table.titles)};
        return places->second;
    }

    std::int64_t length_ns_;
    std::vector<std::string> channels_;
    std::vector<std::string> titles_;
    std::vector<CombineRule> rules_;
    std::optional<storage::Layout> layout_;
    std::map<const storage::Layout*, Places> places_;
    TimeSpan interval_;
    std::vector<Sum> sums_;
    double heard_ns_ = 0;
    bool is_clipped_ = false;
    std::int64_t overhang_ns_ = 0;
};

}  // namespace

FrameFeed combine_every(const FrameFeed& frames, std::int64_t length_ns) {
    if (const std::string change = change_of_unit(frames.layouts); !change.empty()) throw InputError(change);
    for (const storage::Layout* layout : frames.layouts) {
        if (layout->description.frame_s <= 1.001 * to_seconds(length_ns)) continue;
        throw InputError(fmt::format("--every: a frame of {} lasts {:.6g} s, and cannot be divided; give at least that",
                                     layout->name, layout->description.frame_s));
    }
    const auto combiner = std::make_shared<Combiner>(frames.layouts, length_ns);
    return {{&combiner->layout()}, [combiner, frames](const FrameFeed::Take& take) {
                frames.play([&](const storage::Layout& layout, const TimedFrame& frame) {
                    combiner->add(layout, frame, take);
                });
                combiner->flush(take);
                combiner->warn_of_overhang();
            }};
}

}  // namespace spectrad
