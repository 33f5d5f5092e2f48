#include "tests/rigs/tegra_model.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <stdexcept>

#include "daemon/common/clock.hpp"
#include "daemon/common/errors.hpp"
#include "daemon/common/file_descriptor.hpp"
#include "dsp/cpu/cpu_backend.hpp"

namespace spectrad::test {

/// The CPU's, but it may claim to have the fused kernel.
class TegraModel::ModelProcessor final : public Processor {
public:
    ModelProcessor(Processor& cpu, bool fuses) : cpu_(cpu), fuses_(fuses) {}

    DeviceMemory allocate(std::size_t bytes) override { return cpu_.allocate(bytes); }
    void copy(void* to, const void* from, std::size_t bytes, GpuStream stream) override {
        cpu_.copy(to, from, bytes, stream);
    }
    void run(const Operation& operation, GpuStream stream) override {
        ModelLauncher{[&](const Operation& plain) { cpu_.run(plain, stream); }}.launch(operation);
    }
    std::unique_ptr<Fft> plan_fft(const FftShape& shape, const std::vector<std::int64_t>& counts) override {
        return cpu_.plan_fft(shape, counts);
    }
    std::size_t fft_pitch(std::size_t bytes) const override { return cpu_.fft_pitch(bytes); }
    std::size_t fft_alignment(Precision precision) const override { return cpu_.fft_alignment(precision); }
    bool fuses(int /*fft_size*/) const override { return fuses_; }

private:
    Processor& cpu_;
    bool fuses_;
};

class TegraModel::ModelLane final : public Lane {
public:
    ModelLane(TegraModel& model, int index) : model_(model), index_(index) {}

    void run(const Operation& operation) override { joiner_.run(operation); }
    void end_operations() override { joiner_.flush(); }

    void wait() override {
        sleep_ms(2);  // Slow kernels, so that the CPU does its other work while they run.
        model_.synchronize(index_);
    }

    ModelLauncher launcher{[this](Operation operation) {
        std::visit([this](auto& op) { redirect(op); }, operation);
        model_.cpu_->lane(index_).run(operation);
    }};

private:
    /// Whichever of an operation's words are addresses in managed memory become those that the GPU sees.
    template <typename Op>
    void redirect(Op& op) {
        std::array<void*, sizeof(Op) / sizeof(void*)> words{};
        std::memcpy(static_cast<void*>(words.data()), &op, sizeof words);
        for (void*& word : words) word = model_.launch(index_, word);
        std::memcpy(static_cast<void*>(&op), static_cast<const void*>(words.data()), sizeof words);
    }

    TegraModel& model_;
    int index_;
    Joiner joiner_{launcher};
};

TegraModel::TegraModel(MakeBuffer make_buffer, bool fuses)
    : make_buffer_(std::move(make_buffer)),
      cpu_(make_cpu_backend()),
      processor_(std::make_unique<ModelProcessor>(cpu_->processor(), fuses)),
      lanes_{std::make_unique<ModelLane>(*this, 0), std::make_unique<ModelLane>(*this, 1)} {}

const ModelLauncher& TegraModel::launcher() const {
    return static_cast<const ModelLane&>(*lanes_[0]).launcher;
}

TegraModel::~TegraModel() {
    for (const Allocation& allocation : allocations_) {
        munmap(allocation.cpu_view, allocation.bytes);
        munmap(allocation.gpu_view, allocation.bytes);
    }
}

DeviceMemory TegraModel::allocate_managed(std::size_t bytes, Attachment attachment) {
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> pages{std::tmpfile(), std::fclose};
    check_system(pages ? ftruncate(fileno(pages.get()), static_cast<off_t>(bytes)) : -1, "make pages");
    const auto map = [&] {
        return static_cast<char*>(mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fileno(pages.get()), 0));
    };
    const std::scoped_lock lock{mutex_};
    allocations_.push_back({map(), map(), bytes, attachment});
    protect();
    return {allocations_.back().cpu_view, [](void* /*unmapped with the model*/) {}};
}

void TegraModel::attach(int lane, void* allocation, Attachment attachment) {
    const std::scoped_lock lock{mutex_};
    Allocation& found = find(allocation);
    if (found.cpu_view != allocation) throw std::logic_error("only a whole allocation can be attached");
    found.is_returning = attachment == Attachment::host;
    if (!found.is_returning) found.attachment = attachment;
    found.lane = lane;
    protect();
}

void* TegraModel::launch(int lane, const void* address) {
    const std::scoped_lock lock{mutex_};
    const auto holds_it = [&](const Allocation& allocation) { return allocation.holds(address); };
    if (std::none_of(allocations_.begin(), allocations_.end(), holds_it)) return const_cast<void*>(address);
    const Allocation& found = find(address);
    const bool is_ours = found.attachment == Attachment::single && found.lane == lane && !found.is_returning;
    if (!is_ours && found.attachment != Attachment::global) {
        throw std::logic_error("a kernel used memory not attached to it");
    }
    if (busy_.at(1 - lane)) ++overlaps_;
    busy_.at(lane) = true;
    protect();
    return found.gpu_view + (static_cast<const char*>(address) - found.cpu_view);
}

void TegraModel::synchronize(int lane) {
    const std::scoped_lock lock{mutex_};
    busy_.at(lane) = false;
    for (Allocation& allocation : allocations_) {
        if (allocation.lane == lane && std::exchange(allocation.is_returning, false)) {
            allocation.attachment = Attachment::host;
        }
    }
    protect();
}

TegraModel::Allocation& TegraModel::find(const void* address) {
    for (Allocation& allocation : allocations_) {
        if (allocation.holds(address)) return allocation;
    }
    throw std::logic_error("not managed memory");
}

void TegraModel::protect() {
    for (const Allocation& allocation : allocations_) {
        const bool gpu_owns = (allocation.attachment == Attachment::global && (busy_[0] || busy_[1])) ||
                              (allocation.attachment == Attachment::single && busy_.at(allocation.lane));
        check_system(mprotect(allocation.cpu_view, allocation.bytes, gpu_owns ? PROT_NONE : PROT_READ | PROT_WRITE),
                     "protect pages");
    }
}

}  // namespace spectrad::test
