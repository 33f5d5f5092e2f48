#include "dsp/graph/rings.hpp"

#include <algorithm>

namespace spectrad {

Rings::Rings(Processor& processor, const GraphPlan& plan, int batch_samples, const Rings* predecessor) {
    feeds_.push_back({nullptr, plan.input.channels, batch_samples});
    feeds_[input].earlier = input;
    const auto require_history = [&](std::size_t feed, int samples) {
        feeds_[feed].history = std::max(feeds_[feed].history, samples);
    };
    const auto add_stage = [&](const Link& origin) {
        Feed feed{origin, origin->info.channels, origin->info.delay.most_samples(batch_samples)};
        feed.source = find(origin->origin).value_or(input);
        if (predecessor != nullptr) {
            feed.earlier = predecessor->find(origin);
            if (feed.earlier) feed.stage = predecessor->feeds_[*feed.earlier].stage;
        }
        if (!feed.stage) feed.stage = BuildContext{processor, *origin, batch_samples}.build<Stage>();
        require_history(feed.source, feed.stage->history());
        feeds_.push_back(feed);
    };
    for (const ResolvedStream* node : plan.nodes()) {
        if (node->kind.reads_frames()) continue;
        std::vector<Link> missing;
        for (Link origin = node->origin; !find(origin); origin = origin->origin) missing.push_back(origin);
        std::for_each(missing.rbegin(), missing.rend(), add_stage);
        require_history(find(node->origin).value_or(input),
                        node->info.history + (processor.is_host() ? node->info.slack : 0));
    }
    for (Feed& feed : feeds_) {
        const int capacity = round_up(feed.history + feed.most_samples, 32);  // Rows start on a cache line.
        memory_.emplace_back(processor, static_cast<std::size_t>(capacity) * feed.channels);
        feed.block.ring = {memory_.back().data(), capacity};
    }
}

void Rings::connect(const std::function<const Steering*(const Link&)>& steering_of) {
    for (Feed& feed : feeds_) {
        if (feed.origin) feed.steering = steering_of(feed.origin->steerer);
    }
}

std::optional<std::size_t> Rings::find(const Link& origin) const {
    for (std::size_t feed = 0; feed < feeds_.size(); ++feed) {
        if (do_the_same(feeds_[feed].origin, origin)) return feed;
    }
    return std::nullopt;
}

void Rings::Feed::start_at(std::int64_t first_sample) {
    unbroken_since = first_sample;
    block = {block.ring, 0, first_sample, 0};
}

void Rings::Feed::advance(int samples, bool is_last) {
    block = {block.ring, block.ring.wrap(block.position + block.samples), block.end_sample(), samples, is_last};
}

void Rings::restart(std::int64_t first_sample) {
    for (Feed& feed : feeds_) {
        feed.start_at(feed.stage ? feed.stage->restart(unbroken_since(feed.source)) : first_sample);
    }
}

bool Rings::release_held(Queue& queue) {
    bool is_any_held = false;
    for (const Feed& feed : feeds_) {
        if (feed.stage && feed.stage->stop_holding()) is_any_held = true;
    }
    if (!is_any_held) return false;
    advance(0, /*is_last=*/false, block(input).clock);
    process(queue);
    return true;
}

void Rings::advance(int samples, bool is_last, WallClock clock) {
    feeds_[input].advance(samples, is_last);
    feeds_[input].block.clock = clock;
}

void Rings::process(Queue& queue) {
    for (Feed& feed : feeds_) {
        if (!feed.stage) continue;
        AudioBlock in = block(feed.source);
        in.steering = feed.steering;
        feed.advance(0, in.is_last);
        feed.block.clock = block(input).clock.resampled(feed.origin->info.delay.ratio);
        feed.block.samples = feed.stage->process(queue, in, feed.block.ring, feed.block.position);
    }
}

void Rings::take_over(Queue& queue, const Rings& predecessor) {
    for (Feed& feed : feeds_) {
        if (!feed.earlier) {
            feed.start_at(feed.stage->restart(block(feed.source).end_sample()));
            continue;
        }
        const Feed& earlier = predecessor.feeds_[*feed.earlier];
        const std::int64_t next_sample = earlier.block.end_sample();
        const Ring from = earlier.block.ring;
        const Ring to = feed.block.ring;
        const auto samples = static_cast<int>(
            std::min<std::int64_t>({feed.history, earlier.history, next_sample - earlier.unbroken_since}));
        feed.unbroken_since = next_sample - samples;
        feed.block = {to, 0, feed.unbroken_since, samples};
        for (int done = 0; done < samples;) {
            const int position = earlier.block.position_of(feed.unbroken_since + done);
            const int count = std::min(samples - done, from.capacity - position);
            queue.run(
                copy_rows(from.data + position, from.capacity, to.data + done, to.capacity, feed.channels, count));
            done += count;
        }
    }
}

}  // namespace spectrad
