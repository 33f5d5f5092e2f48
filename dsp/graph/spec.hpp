#pragma once

#include <algorithm>
#include <cassert>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "dsp/graph/node.hpp"
#include "dsp/schema/members.hpp"

namespace spectrad {

struct ResolvedStream;
struct BuildContext;

/// One node's hold on another that it depends on.
using Link = std::shared_ptr<const ResolvedStream>;

/// What a node reads.
struct Inputs {
    AudioInfo audio;  ///< If it reads frames, the audio that those are made of.
    Link origin{};    ///< The stage that gives that audio, unless it is the input.
    Link source{};    ///< The stream whose frames it reads, if it does.
    Link steerer{};   ///< The host node that steers it, if one does.
};

/// The settings of any stream type. A type's spec is a plain struct with these, besides a member for each key:
///   static constexpr const char* type;
///   StreamInfo describe(const Inputs&) const;              throws SpecError if they do not fit
///   std::unique_ptr<ROLE> build(const BuildContext&) const;    with one of the interfaces of node.hpp
/// A host node that reads audio through an analyzer of its own also has:
///   AnalyzerSpec front_end() const;
class StreamKind {
public:
    StreamKind() = default;
    template <typename Spec, typename = decltype(&Spec::describe)>
    StreamKind(Spec spec) : held_(std::make_shared<Held<Spec>>(std::move(spec))) {}

    bool operator==(const StreamKind& other) const { return held_->equals(other); }

    const char* type() const { return held_->type(); }
    Role role() const { return held_->role(); }
    bool reads_frames() const { return role() == Role::frame_node || role() == Role::host_node; }
    std::optional<StreamKind> front_end() const { return held_->front_end(); }
    StreamInfo describe(const Inputs& inputs) const { return held_->describe(inputs); }
    std::unique_ptr<GraphNode> build(const BuildContext& context) const { return held_->build(context); }

    /// Null if it is of another type.
    template <typename Spec>
    const Spec* as() const {
        const auto* held = dynamic_cast<const Held<Spec>*>(held_.get());
        return held != nullptr ? &held->spec : nullptr;
    }

private:
    struct Holder {
        virtual ~Holder() = default;
        virtual bool equals(const StreamKind& other) const = 0;
        virtual const char* type() const = 0;
        virtual Role role() const = 0;
        virtual std::optional<StreamKind> front_end() const = 0;
        virtual StreamInfo describe(const Inputs& inputs) const = 0;
        virtual std::unique_ptr<GraphNode> build(const BuildContext& context) const = 0;
    };

    template <typename Spec>
    static auto front_end_of(const Spec* spec) -> decltype(spec->front_end()) {
        return spec->front_end();
    }
    static std::nullopt_t front_end_of(const void* /*spec*/) { return std::nullopt; }

    template <typename Spec>
    struct Held final : Holder {
        using Built = decltype(std::declval<Spec>().build(std::declval<const BuildContext&>()));

        explicit Held(Spec given) : spec(std::move(given)) {}
        bool equals(const StreamKind& other) const override {
            const Spec* theirs = other.as<Spec>();
            return theirs != nullptr && has_same_members(spec, *theirs);
        }
        const char* type() const override { return Spec::type; }
        Role role() const override { return Built::element_type::role; }
        std::optional<StreamKind> front_end() const override { return front_end_of(&spec); }
        StreamInfo describe(const Inputs& inputs) const override { return spec.describe(inputs); }
        std::unique_ptr<GraphNode> build(const BuildContext& context) const override { return spec.build(context); }

        Spec spec;
    };

    std::shared_ptr<const Holder> held_;
};

constexpr int max_streams = 64;

/// One stream as it was asked for, before the input is known.
struct StreamSpec {
    std::string name;
    StreamKind kind;
    std::string from = "input";   ///< Or the name of an earlier stream.
    std::vector<int> channels{};  ///< Of `from`; empty for all.
    bool publish = true;
    std::optional<int> rate_hz{};  ///< Empty for that of `from`.
    std::string steered_by{};      ///< An earlier stream, or empty.
    int expected_channels = 0;     ///< As many as its own keys speak of, if they do.
    bool is_kept = false;          ///< Its frames are wanted though it is not published.
    bool is_half = false;
};

/// A stream or a stage, fitted to what reaches it.
struct ResolvedStream : Inputs {
    StreamKind kind;
    StreamInfo info;

    /// Whether the two make the same of the same input, whatever they and their sources are called.
    bool does_the_same(const ResolvedStream& other) const;
    bool operator==(const ResolvedStream& other) const { return info.name == other.info.name && does_the_same(other); }
};

/// Likewise. Either may be null.
bool do_the_same(const Link& one, const Link& other);

/// Throws SpecError if the settings do not fit.
ResolvedStream fit_node(const StreamKind& kind, const Inputs& inputs);

/// What a node is built for. It may keep none of these references.
struct BuildContext {
    BuildContext(Processor& on, const ResolvedStream& stream, int samples)
        : processor(on), plan(stream), batch_samples(samples), audio(stream.audio), info(stream.info) {}

    Processor& processor;
    const ResolvedStream& plan;
    int batch_samples;  ///< Of the input.
    const AudioInfo& audio;
    const StreamInfo& info;

    /// Builds the plan's node, which must have this interface, and warms it up.
    template <typename Interface>
    std::shared_ptr<Interface> build() const {
        assert(plan.kind.role() == Interface::role);
        const std::shared_ptr<GraphNode> node = plan.kind.build(*this);
        if (!processor.is_dry_run()) node->warm_up(processor);
        return std::static_pointer_cast<Interface>(node);
    }

    int usual_samples() const { return audio.delay.usual_samples(batch_samples); }
    int most_samples() const { return audio.delay.most_samples(batch_samples); }

    /// Splits a batch's frames into equal chunks of about the size that the back end likes.
    int frames_per_chunk(int fft_size, int hop) const {
        const std::size_t frame_bytes = sizeof(float) * fft_size * audio.channels.size();
        const int fitting = std::max(1, static_cast<int>(processor.chunk_bytes() / frame_bytes));
        const int per_batch = divide_up(usual_samples(), hop);
        return divide_up(per_batch, divide_up(per_batch, fitting));
    }

    /// Zeros in host memory. A dry run only counts them, and gets none.
    template <typename T>
    std::vector<T> host_array(std::size_t count) const {
        if (!processor.is_dry_run()) return std::vector<T>(count);
        processor.allocate(count * sizeof(T));
        return {};
    }
};

}  // namespace spectrad
