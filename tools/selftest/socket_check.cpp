#include <fmt/core.h>

#include "daemon/capture/memory_source.hpp"
#include "daemon/pipeline/ledger.hpp"
#include "daemon/pipeline/recording.hpp"
#include "dsp/nodes/spectrum/spectrum.hpp"
#include "dsp/reference/samples.hpp"
#include "tools/bench/local_link.hpp"
#include "tools/selftest/checks.hpp"

namespace spectrad::selftest {
namespace {

constexpr int timeout_ms = 5000;
const char* const remedy =
    "check that this user may open Unix sockets (a sandbox may forbid it), and that libzmq is 4.2 or newer";

/// Publishes half a second of noise, and returns the frames that went out.
std::vector<float> publish_noise(const BackendChoice& choice, const PipelinePlan& plan, Dispatcher& dispatcher) {
    const InputFormat& input = plan.graph.input;
    MemorySource source{input,
                        reference::encode(reference::noise(input.rate_hz / 2, input.channels, 24, 3), input.format)};
    Recording recording;
    const OnDelivery keep = record_into(recording, plan.graph);
    Ledger ledger{plan.graph};
    const std::unique_ptr<Backend> backend = open_backend(choice);
    Pipeline{*backend, plan}.run(source, [&](const Delivery& delivery) {
        keep(delivery);
        ledger.record(delivery);
        dispatcher.dispatch(delivery, ledger);
    });
    return recording[0];
}

}  // namespace

Finding check_sockets(const ComputeSettings& compute) {
    const PipelinePlan plan = plan_lossless(resolve({}, {}, {{"spectrum", SpectrumSpec{}}}).plan, 480);
    std::optional<LocalLink> link;
    try {
        link.emplace(plan.graph.streams[0].info, plan.batch_samples);
    } catch (const std::exception& error) {
        return {Status::fail, error.what(), remedy};
    }

    const std::optional<BackendKind> kind = runnable_backend(compute);
    const std::vector<float> sent = publish_noise(
        choose_backend(kind, compute.memory, plan.batch_bytes(), compute.kernels), plan, link->dispatcher());
    std::vector<float> received;
    std::uint64_t messages = 0;
    for (; received.size() < sent.size(); ++messages) {
        const std::optional<Message> message = link->subscriber().receive(timeout_ms);
        if (!message || message->seq != messages) {
            return {Status::fail, fmt::format("message {} did not arrive", messages), remedy};
        }
        received.insert(received.end(), message->values.begin(), message->values.end());
    }
    const bool is_intact = messages > 0 && received == sent;
    return judge(is_intact,
                 fmt::format("{} messages arrived in order, {}", messages, is_intact ? "bit for bit" : "but changed"),
                 remedy);
}

}  // namespace spectrad::selftest
