#include "dsp/nodes/model/model.hpp"

#include <algorithm>
#include <cmath>

#include "dsp/nodes/model/wiring.hpp"

namespace spectrad {
namespace {

void activate(Activation activation, float* scores, int count) {
    if (activation == Activation::sigmoid) {
        for (int index = 0; index < count; ++index) scores[index] = 1 / (1 + std::exp(-scores[index]));
    }
    if (activation != Activation::softmax) return;
    const float highest = *std::max_element(scores, scores + count);
    double sum = 0;
    for (int index = 0; index < count; ++index) sum += scores[index] = std::exp(scores[index] - highest);
    for (int index = 0; index < count; ++index) scores[index] = static_cast<float>(scores[index] / sum);
}

class ModelNode final : public HostNode {
public:
    ModelNode(const ModelSpec& spec, const BuildContext& context)
        : spec_(spec),
          name_(context.info.name),
          wiring_(spec, context.plan.source->info),
          origin_(context.plan.source->info.first_sample),
          source_hop_(context.plan.source->info.hop),
          frame_floats_(static_cast<std::ptrdiff_t>(context.plan.source->info.frame_floats())),
          classes_(context.info.axes.back().size),
          frames_(context.host_array<float>(wiring_.window * frame_floats_)),
          scores_(context.host_array<float>(context.info.frame_floats())),
          call_(spec.network->bind(wiring_.given, wiring_.taken)) {
        for (std::size_t state = 1; state < wiring_.taken.size(); ++state)
            state_bytes_ += wiring_.given[state].bytes.size();
        states_ = context.host_array<char>(state_bytes_ * wiring_.channels.size);
    }

    void warm_up(Processor& /*processor*/) override { call_->run(); }

    void restart() override {
        call_->set_interrupted(false);
        std::fill(states_.begin(), states_.end(), 0);
        start_.reset();
        held_ = 0;
    }

    void interrupt() override { call_->set_interrupted(true); }

    void process(const HostBlock& in, FrameOutput& out) override {
        if (!start_) {
            const std::int64_t first = std::max<std::int64_t>(0, (in.first_sample - origin_) / source_hop_);
            start_ = in.first_sample + (round_up<std::int64_t>(first, wiring_.hop) - first) * source_hop_;
        }
        std::int64_t& start = *start_;
        for (std::int64_t next = 0; (next = (start - in.first_sample) / source_hop_ + held_) < in.count;) {
            const std::int64_t count = std::min(wiring_.window - held_, in.count - next);
            std::copy_n(in.data + next * frame_floats_, count * frame_floats_, frames_.begin() + held_ * frame_floats_);
            held_ += count;
            if (held_ < wiring_.window) return;

            for (int channel = 0; channel < wiring_.channels.size; ++channel) step(channel);
            std::copy(scores_.begin(), scores_.end(), out.add(start, 1));
            start += wiring_.hop * source_hop_;
            held_ = std::max(0, wiring_.window - wiring_.hop);
            std::copy(frames_.end() - held_ * frame_floats_, frames_.end(), frames_.begin());
        }
    }

private:
    void step(int channel) {
        lay_out(channel);
        char* const states = states_.data() + channel * state_bytes_;
        for (std::size_t state = 1, at = 0; state < wiring_.taken.size(); at += wiring_.given[state++].bytes.size()) {
            std::copy_n(states + at, wiring_.given[state].bytes.size(), wiring_.given[state].bytes.begin());
        }
        run();
        for (std::size_t state = 1, at = 0; state < wiring_.taken.size(); at += wiring_.given[state++].bytes.size()) {
            std::copy(wiring_.taken[state].bytes.begin(), wiring_.taken[state].bytes.end(), states + at);
        }
        float* const scores = scores_.data() + std::ptrdiff_t{channel} * classes_;
        std::copy_n(wiring_.taken.front().floats(), classes_, scores);
        // Or a state that had gone bad would stay so for months.
        const auto is_bad = [](float score) { return std::isnan(score); };
        if (state_bytes_ > 0 && std::any_of(scores, scores + classes_, is_bad)) std::fill_n(states, state_bytes_, 0);
        activate(spec_.activation, scores, classes_);
    }

    void lay_out(int channel) {
        const bool is_time_first = spec_.layout == TimeOrder::time_first;
        const std::ptrdiff_t frame_step = is_time_first ? wiring_.width : 1;
        const std::ptrdiff_t value_step = is_time_first ? 1 : wiring_.window;
        const auto scale = static_cast<float>(spec_.scale);
        const auto offset = static_cast<float>(spec_.offset);
        const std::ptrdiff_t window = wiring_.window;
        for (std::ptrdiff_t value = 0; value < wiring_.width; ++value) {
            const float* from = frames_.data() + std::ptrdiff_t{channel} * wiring_.width + value;
            float* to = wiring_.given.front().floats() + value * value_step;
            for (std::ptrdiff_t frame = 0; frame < window; ++frame)
                to[frame * frame_step] = from[frame * frame_floats_] * scale + offset;
        }
    }

    void run() {
        try {
            call_->run();
        } catch (const std::runtime_error& error) {
            throw StepFailure("the model of stream " + name_ + " failed: " + error.what());
        }
        for (std::size_t index = 0; index < wiring_.taken.size(); ++index) {
            const std::size_t bytes = index == 0 ? classes_ * sizeof(float) : wiring_.given[index].bytes.size();
            if (wiring_.taken[index].bytes.size() == bytes) continue;
            throw StepFailure("the model of stream " + name_ + " failed: its output " + wiring_.taken[index].name +
                              " changed in size");
        }
    }

    ModelSpec spec_;
    std::string name_;
    Wiring wiring_;
    std::int64_t origin_;  ///< The first sample of the source's frame 0.
    std::int64_t source_hop_;
    std::ptrdiff_t frame_floats_;
    int classes_;
    std::vector<float> frames_;  ///< Of the next window, as the source gave them.
    std::int64_t held_ = 0;      ///< Of those.
    std::optional<std::int64_t> start_;
    std::vector<float> scores_;
    std::size_t state_bytes_ = 0;  ///< Of a channel.
    std::vector<char> states_;
    std::unique_ptr<NetworkCall> call_;
};

}  // namespace

StreamInfo ModelSpec::describe(const Inputs& inputs) const {
    const StreamInfo& source = inputs.source->info;
    if (source.is_complex) throw SpecError("from", source.name + " is complex; give it another `output`");
    if (source.is_on_clock) throw SpecError("from", source.name + " has uneven frames; give it `align: start`");
    Wiring wiring{*this, source};
    constexpr std::int64_t hour_s = 3600;
    if (std::max(wiring.window, wiring.hop) * source.hop > hour_s * source.rate_hz) {
        throw SpecError(wiring.hop > wiring.window ? "hop" : "window", "it lasts over an hour, which is the limit");
    }
    const int classes = wiring.try_out(*this);

    StreamInfo info;
    info.unit = "1";
    info.axes = {wiring.channels,
                 labels.empty() ? Axis::even("class", classes, 0, 1) : Axis::labelled("class", labels)};
    info.combine = {Combine::highest};
    info.notes = wiring.notes(*this, source);
    info.first_sample = source.first_sample;
    info.hop = wiring.hop * source.hop;
    info.span = (wiring.window - 1) * source.hop + source.span;
    info.end_padding = source.end_padding;
    info.settling = static_cast<int>(std::min<std::int64_t>(source.settling + info.span, 1 << 30));
    // A step may take all of its hop, and a second more rides out a busy moment.
    info.backlog = 2 * wiring.hop + static_cast<int>(divide_up<std::int64_t>(source.rate_hz, source.hop));
    return info;
}

std::unique_ptr<HostNode> ModelSpec::build(const BuildContext& context) const {
    return std::make_unique<ModelNode>(*this, context);
}

}  // namespace spectrad
