#pragma once

#include <cstdlib>
#include <map>
#include <memory>

#include "dsp/backend/backend.hpp"

namespace spectrad::bench {

/// A back end whose batches and frames stay on the GPU: lending a buffer or taking it back moves nothing.
class ResidentBackend final : public Backend {
public:
    explicit ResidentBackend(std::unique_ptr<Backend> inner) : inner_(std::move(inner)) {}

    Processor& processor() override { return inner_->processor(); }
    Lane& lane(int index) override { return inner_->lane(index); }

    std::unique_ptr<SharedBuffer> share(std::size_t bytes) override {
        auto buffer = std::make_unique<Twins>(processor(), bytes);
        twins_[buffer->host()] = buffer->device();
        return buffer;
    }

    /// Where the frames are that would have come back to the start of a buffer.
    const void* on_device(const void* host) const { return twins_.at(host); }

private:
    /// The host's side is never written, so it takes no pages. Pinning gigabytes would take seconds.
    class Twins final : public SharedBuffer {
    public:
        Twins(Processor& processor, std::size_t bytes)
            : host_(std::calloc(bytes, 1), std::free), device_(processor.allocate(bytes)) {}

        void* host() const override { return host_.get(); }
        void* device() const override { return device_.get(); }

    private:
        DeviceMemory host_;
        DeviceMemory device_;
    };

    std::unique_ptr<Backend> inner_;
    std::map<const void*, const void*> twins_;
};

}  // namespace spectrad::bench
