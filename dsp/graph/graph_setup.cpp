// The part of Graph that builds it, and that puts one in the place of another.

#include <algorithm>
#include <stdexcept>
#include <tuple>
#include <utility>

#include "dsp/graph/graph.hpp"

namespace spectrad {

Graph::Graph(Backend& backend, const GraphPlan& plan, int batch_samples, const Graph* predecessor)
    : backend_(backend),
      input_(plan.input),
      batch_samples_(batch_samples),
      rings_(backend.processor(), plan, batch_samples, predecessor != nullptr ? &predecessor->rings_ : nullptr) {
    if (batch_samples > plan.longest_batch()) throw std::logic_error("the batch is too long for a steered stream");
    std::size_t published = 0;
    for (const ResolvedStream* node : plan.nodes()) {
        const bool is_published = published < plan.streams.size() && node == &plan.streams[published];
        add_member(*node, is_published ? std::make_optional(published++) : std::nullopt, predecessor);
    }
    const auto steering_of = [this](const Link& steerer) {
        return steerer ? members_[index_of(*steerer)].host->steering() : nullptr;
    };
    for (Member& member : members_) member.steering = steering_of(member.plan.steerer);
    rings_.connect(steering_of);
    group_by_framing();

    for (LaneState& lane : lanes_) {
        lane.tallies = backend.share(sizeof(Tally) * divide_up(batch_samples, tile_samples) * input_.channels);
        lane.result.channels.resize(input_.channels);
        for (const auto& node : slow_nodes()) lane.result.slow_nodes.push_back(node->account());
        lane.outputs.reserve(members_.size());
        for (const Member& member : members_) {
            const FrameOutput& frames = *lane.outputs.emplace_back(backend, member, batch_samples).frames;
            if (member.published) lane.result.streams.emplace_back().reserve(frames.blocks().capacity());
        }
    }
}

void Graph::add_member(const ResolvedStream& plan, std::optional<std::size_t> published, const Graph* predecessor) {
    Member member{plan, published, plan.source ? index_of(*plan.source) : rings_.find(plan.origin).value()};
    member.goes_to_host = published.has_value();
    const Role role = plan.kind.role();
    if (plan.source) members_[member.source].is_read = true;
    if (role == Role::host_node) members_[member.source].goes_to_host = true;

    const BuildContext context{backend_.processor(), plan, batch_samples_};
    if (predecessor != nullptr && predecessor->has(plan)) {
        const Member& earlier = predecessor->members_[predecessor->index_of(plan)];
        std::tie(member.analyzer, member.thread, member.reader, member.host, member.clip_marks) =
            std::tie(earlier.analyzer, earlier.thread, earlier.reader, earlier.host, earlier.clip_marks);
    } else if (role == Role::analyzer) {
        member.analyzer = context.build<Analyzer>();
        if (plan.info.slack > 0 && context.processor.is_host()) {
            member.thread = std::make_shared<AnalyzerThread>(member.analyzer, context);
        }
        if (plan.info.column("clipped"))
            member.clip_marks = std::make_shared<ClipMarks>(plan.info, input_, batch_samples_);
    } else if (role == Role::frame_node) {
        member.reader = std::make_shared<Reader>(Reader{context.build<FrameNode>(), FrameLink{plan.source->info}});
    } else {
        member.host = std::make_shared<HostRunner>(context);
    }
    members_.push_back(std::move(member));
}

std::vector<std::shared_ptr<HostRunner>> Graph::slow_nodes() const {
    std::vector<std::shared_ptr<HostRunner>> slow;
    for (const Member& member : members_) {
        if (member.host && member.host->account() != nullptr) slow.push_back(member.host);
    }
    return slow;
}

std::size_t Graph::index_of(const ResolvedStream& plan) const {
    const auto is_it = [&](const Member& member) { return member.plan == plan; };
    return std::find_if(members_.begin(), members_.end(), is_it) - members_.begin();
}

Graph::Output::Output(Backend& backend, const Member& member, int batch_samples) {
    const StreamInfo& info = member.plan.info;
    const int capacity = info.max_frames(batch_samples);
    const std::size_t floats = info.frame_floats() * capacity;
    // A dry run counts for the CPU, which needs the floats too.
    const bool writes_halves =
        member.published && info.is_half && info.can_write_halves && !member.is_read && !backend.processor().is_host();
    if (member.published && info.is_half) halves.emplace(backend, info, capacity, writes_halves);
    if (writes_halves) {
        frames.emplace(info, capacity, halves->values(), nullptr);
    } else if (member.host) {
        on_host = BuildContext{backend.processor(), member.plan, batch_samples}.host_array<float>(floats);
        frames.emplace(info, capacity, on_host.data());
    } else if (member.goes_to_host) {
        shared = backend.share(floats * sizeof(float));
        frames.emplace(info, capacity, FrameValues{shared->device(), nullptr}, static_cast<float*>(shared->host()));
    } else {
        on_device.emplace(backend.processor(), floats);
        frames.emplace(info, capacity, on_device->data());
    }
}

void Graph::group_by_framing() {
    for (std::size_t first = 0; first < members_.size(); ++first) {
        Member& leader = members_[first];
        if (!leader.analyzer || leader.spectra) continue;
        analyzers_.push_back(first);
        const Framing* framing = leader.analyzer->framing();
        for (std::size_t later = first + 1; framing != nullptr && later < members_.size(); ++later) {
            Member& member = members_[later];
            const Framing* other = member.analyzer ? member.analyzer->framing() : nullptr;
            if (other == nullptr || member.source != leader.source || !(*other == *framing)) continue;
            const BuildContext context{backend_.processor(), leader.plan, batch_samples_};
            if (!leader.spectra) leader.spectra = std::make_shared<SharedSpectra>(*framing, context);
            member.spectra = leader.spectra;
            analyzers_.push_back(later);
        }
    }
}

void Graph::take_over(const Graph& predecessor) {
    next_sample_ = predecessor.next_sample_;
    is_live_ = predecessor.is_live_;
    for (const Member& member : predecessor.members_) {
        if (member.thread) member.thread->wait();
    }
    if (!next_sample_) return;
    Lane& queue = backend_.lane(0);
    queue.begin_operations();
    rings_.take_over(queue, predecessor.rings_);
    queue.end_operations();
    queue.wait();

    for (const std::size_t index : analyzers_) {
        const Member& member = members_[index];
        if (predecessor.has(member.plan)) continue;
        const std::int64_t end = rings_.block(member.source).end_sample();
        member.analyzer->restart(
            std::max(rings_.unbroken_since(member.source), end - overlap_with_namesake(member.plan.info, predecessor)));
    }
}

std::int64_t Graph::overlap_with_namesake(const StreamInfo& info, const Graph& predecessor) {
    // Any further back, and a frame could start before one that has already gone out under this name.
    const auto most_of = [](const StreamInfo& stream) {
        return std::min<std::int64_t>(stream.history, stream.span - 1);
    };
    for (const std::size_t index : predecessor.analyzers_) {
        const StreamInfo& earlier = predecessor.members_[index].plan.info;
        if (earlier.name == info.name && earlier.rate_hz == info.rate_hz)
            return std::min(most_of(earlier), most_of(info));
    }
    return 0;
}

void Graph::warm_up() {
    const int samples = std::min(batch_samples_, divide_up(input_.rate_hz, 20));  // More would run nothing new.
    const std::unique_ptr<SharedBuffer> silence = backend_.share(input_.sample_bytes() * samples);
    for (int lane = 0; lane < lane_count; ++lane) {
        submit(lane, *silence, 0, samples, /*is_last=*/true);
        backend_.lane(lane).wait();
    }

    // A sample that comes after an analyzer's whole history makes a frame due. The rings hold silence.
    for (const std::size_t index : analyzers_) {
        const Member& member = members_[index];
        begin_batch(0, silence.get(), 0, samples);
        rings_.restart(0);
        member.analyzer->restart(0);
        decode(0, *silence, samples, /*is_last=*/false, {});
        AudioBlock block{rings_.block(member.source).ring, 0, member.plan.info.history, 1};
        block.steering = member.steering;
        member.analyzer->process(backend_.lane(0), block, *lanes_[0].outputs[index].frames);
        end_batch(0, silence.get());
        backend_.lane(0).wait();
    }
}

}  // namespace spectrad
