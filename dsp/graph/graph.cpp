#include "dsp/graph/graph.hpp"

#include <algorithm>
#include <cassert>
#include <utility>

namespace spectrad {

namespace {

void annotate_frames(const Analyzer& analyzer, const StreamInfo& info, FrameOutput& out) {
    if (info.columns.empty()) return;
    for (const FrameBlock& block : out.blocks()) {
        for (int frame = 0; frame < block.count; ++frame) {
            analyzer.annotate(block.data + frame * info.frame_floats(),
                              out.cells_of(block) + frame * info.columns.size());
        }
    }
}

}  // namespace

void Graph::submit(int lane, SharedBuffer& slot, std::int64_t first_sample, int samples, bool is_last,
                   const WallClock& clock) {
    assert((samples > 0 || is_last) && samples <= batch_samples_);
    HostTurn& turn = lanes_.at(lane).turn;
    turn = {!next_sample_, next_sample_ && *next_sample_ != first_sample, is_last, clock};
    begin_batch(lane, &slot, first_sample, samples);
    if (turn.follows_gap) {
        catch_up(lane, /*follows_gap=*/true);
        release_held(lane);
    }
    if (turn.follows_gap || turn.is_first) restart(first_sample, turn.is_first);
    decode(lane, slot, samples, is_last, clock);
    run_analyzers(lane);
    run_readers(lane);
    end_batch(lane, &slot);
    next_sample_ = is_last ? std::nullopt : std::make_optional(first_sample + samples);
}

const BatchResult& Graph::close(std::optional<std::int64_t> next_sample, const WallClock& clock,
                                const Graph* successor) {
    lanes_[0].turn = {false, false, false, clock};
    begin_batch(0, nullptr, 0, 0);
    catch_up(0, /*follows_gap=*/false);
    for (Member& member : members_) {
        const bool is_shared = successor != nullptr && successor->has(member.plan);
        member.is_closing = next_sample_ && !is_shared;
    }
    for (const std::size_t index : analyzers_) {
        const Member& member = members_[index];
        if (!member.is_closing) continue;
        const double ratio = member.plan.info.delay.ratio;
        std::optional<std::int64_t> own_sample;
        if (next_sample) own_sample = std::llround(static_cast<double>(*next_sample) * ratio);
        member.analyzer->close(backend_.lane(0), own_sample, clock.resampled(ratio), *lanes_[0].outputs[index].frames);
    }
    run_readers(0);
    end_batch(0, nullptr);
    return collect(0, /*is_live=*/true);
}

void Graph::begin_batch(int lane, SharedBuffer* slot, std::int64_t first_sample, int samples) {
    LaneState& state = lanes_.at(lane);
    state.raw = {slot != nullptr ? slot->host() : nullptr, first_sample, samples};
    if (slot != nullptr) slot->lend(lane, input_.sample_bytes() * samples);
    state.tallies->lend(lane, 0);
    backend_.lane(lane).begin_operations();
    for (Output& output : state.outputs) {
        if (output.shared) output.shared->lend(lane, 0);
        if (output.halves) output.halves->lend(lane);
        output.frames->clear();
    }
}

void Graph::decode(int lane, SharedBuffer& slot, int samples, bool is_last, const WallClock& clock) {
    const LaneState& state = lanes_.at(lane);
    Lane& queue = backend_.lane(lane);
    rings_.advance(samples, is_last, clock);
    const AudioBlock& block = rings_.block(Rings::input);
    if (samples > 0) {
        queue.run(DecodeOp{.raw = slot.device(),
                           .format = input_.format,
                           .channels = input_.channels,
                           .samples = samples,
                           .clip_level = input_.clip_level(),
                           .ring = block.ring,
                           .position = block.position,
                           .history = rings_.history(Rings::input),
                           .tallies = static_cast<Tally*>(state.tallies->device())});
    }
    rings_.process(queue);
}

void Graph::end_batch(int lane, SharedBuffer* slot) {
    LaneState& state = lanes_.at(lane);
    backend_.lane(lane).end_operations();
    // The small copy goes first. Last, it could queue behind the other lane's frames and hold this lane as long again.
    state.tallies->take_back(lane, sizeof(Tally) * divide_up(state.raw.samples, tile_samples) * input_.channels);
    if (slot != nullptr) slot->take_back(lane, 0);
    for (Output& output : state.outputs) {
        if (output.shared) output.shared->take_back(lane, output.frames->used_bytes());
        if (output.halves) output.halves->take_back(lane, output.frames->used());
    }
}

void Graph::catch_up(int lane, bool follows_gap) {
    for (const std::size_t index : analyzers_) {
        if (!members_[index].thread) continue;
        FrameOutput& out = *lanes_.at(lane).outputs[index].frames;
        members_[index].thread->wait();
        out.set_predates_gap(follows_gap);
        members_[index].thread->pass_frames(out);
        out.set_predates_gap(false);
    }
}

void Graph::restart(std::int64_t first_sample, bool is_first) {
    rings_.restart(first_sample);
    for (const Member& member : members_) {
        if (member.host && member.host->steering() != nullptr) member.host->steering()->restart(first_sample);
        if (is_first && member.analyzer) member.analyzer->restart(rings_.unbroken_since(member.source));
        if (is_first && member.reader) member.reader->link.restart();
    }
}

AudioBlock Graph::block_for(const Member& member) const {
    AudioBlock block = rings_.block(member.source);
    block.spectra = member.spectra.get();
    block.steering = member.steering;
    return block;
}

void Graph::release_held(int lane) {
    Queue& queue = backend_.lane(lane);
    if (!rings_.release_held(queue)) return;
    for (const std::size_t index : analyzers_) {
        AudioBlock block = block_for(members_[index]);
        block.spectra = nullptr;
        FrameOutput& out = *lanes_.at(lane).outputs[index].frames;
        out.set_predates_gap(true);
        if (block.samples > 0) members_[index].analyzer->process(queue, block, out);
        out.set_predates_gap(false);
    }
}

void Graph::run_analyzers(int lane) {
    Queue& queue = backend_.lane(lane);
    LaneState& state = lanes_.at(lane);
    for (const Member& member : members_) {
        if (member.spectra) member.spectra->clear();
    }
    for (const std::size_t index : analyzers_) {
        Analyzer& analyzer = *members_[index].analyzer;
        const AudioBlock block = block_for(members_[index]);
        FrameOutput& out = *state.outputs[index].frames;
        if (state.turn.follows_gap) analyzer.resume(queue, block.first_sample, out);
        out.set_predates_gap(false);
        if (AnalyzerThread* thread = members_[index].thread.get()) {
            thread->process(queue, block, is_live_, out);
        } else {
            analyzer.process(queue, block, out);
        }
    }
}

void Graph::run_readers(int lane) {
    Queue& queue = backend_.lane(lane);
    LaneState& state = lanes_.at(lane);
    for (std::size_t index = 0; index < members_.size(); ++index) {
        Reader* reader = members_[index].reader.get();
        if (reader == nullptr) continue;
        const FrameOutput& source = *state.outputs[members_[index].source].frames;
        FrameOutput& out = *state.outputs[index].frames;
        reader->link.pass(source, state.turn.follows_gap, out, [&](const FrameBlock& block, bool is_fresh) {
            if (is_fresh) reader->node->restart();
            reader->node->process(queue, source.as_written(block), out);
        });
    }
}

const BatchResult& Graph::collect(int lane, bool is_live) {
    backend_.lane(lane).wait();
    LaneState& state = lanes_.at(lane);
    sum_tallies(state);
    state.result.suppressed_events = 0;
    state.result.saturated = state.result.background_ns = 0;
    for (std::size_t index = 0; index < members_.size(); ++index) {
        Member& member = members_[index];
        FrameOutput& out = *state.outputs[index].frames;
        if (member.host) member.host->run(*state.outputs[member.source].frames, state.turn, is_live, out);
        if (member.host && std::exchange(member.is_closing, false)) member.host->close(out);
        state.result.suppressed_events += out.suppressed();
        if (member.analyzer && member.goes_to_host) annotate_frames(*member.analyzer, member.plan.info, out);
        if (member.clip_marks) {
            if (state.turn.is_first) member.clip_marks->forget();
            member.clip_marks->note(state.raw, state.result.channels);
            member.clip_marks->mark(out);
        }
        if (member.thread) state.result.background_ns += member.thread->take_busy_ns();
        if (!member.published) continue;
        std::vector<FrameBlock>& blocks = state.result.streams[*member.published] = out.blocks();
        if (std::optional<Halves>& halves = state.outputs[index].halves)
            state.result.saturated += halves->finish(blocks);
    }
    return state.result;
}

void Graph::sum_tallies(LaneState& state) {
    std::fill(state.result.channels.begin(), state.result.channels.end(), ChannelStats{});
    const auto* next_tally = static_cast<const Tally*>(state.tallies->host());
    for (int tile = 0; tile < divide_up(state.raw.samples, tile_samples); ++tile) {
        for (ChannelStats& stats : state.result.channels) {
            const Tally tally = *next_tally++;
            stats = {std::max(stats.peak, tally.peak), stats.clipped + tally.clipped, stats.invalid + tally.invalid};
        }
    }
}

}  // namespace spectrad
