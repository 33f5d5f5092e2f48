// Replaces the allocator for this whole program, to see who calls it.

#include <dlfcn.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <new>

#include "daemon/capture/open.hpp"
#include "daemon/common/text.hpp"
#include "daemon/pipeline/ledger.hpp"
#include "tests/rigs/alsa_rig.hpp"
#include "tests/support/audio.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/examples.hpp"
#include "tests/support/files.hpp"

namespace {

std::atomic<bool> is_watching{false};
std::atomic<std::size_t> call_count{0};
std::array<std::atomic<void*>, 1U << 16U> callers;

void* noted(void* block, void* caller) {
    if (is_watching) callers.at(call_count++ % callers.size()) = caller;
    return block;
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name,readability-identifier-naming)
extern "C" {
void* __libc_malloc(std::size_t bytes);
void* __libc_calloc(std::size_t count, std::size_t bytes);
void* __libc_realloc(void* block, std::size_t bytes);
void* __libc_memalign(std::size_t alignment, std::size_t bytes);
void __libc_free(void* block);

void* malloc(std::size_t bytes) noexcept {
    return noted(__libc_malloc(bytes), __builtin_return_address(0));
}
void* calloc(std::size_t count, std::size_t bytes) noexcept {
    return noted(__libc_calloc(count, bytes), __builtin_return_address(0));
}
void* realloc(void* block, std::size_t bytes) noexcept {
    return noted(__libc_realloc(block, bytes), __builtin_return_address(0));
}
void* memalign(std::size_t alignment, std::size_t bytes) noexcept {
    return noted(__libc_memalign(alignment, bytes), __builtin_return_address(0));
}
void* aligned_alloc(std::size_t alignment, std::size_t bytes) noexcept {
    return noted(__libc_memalign(alignment, bytes), __builtin_return_address(0));
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name,readability-identifier-naming)

// Or every `new` would seem to come from libstdc++.
__attribute__((noinline)) void* operator new(std::size_t bytes) {
    return noted(__libc_malloc(bytes), __builtin_return_address(0));
}
void operator delete(void* block) noexcept {
    __libc_free(block);
}
void operator delete(void* block, std::size_t /*bytes*/) noexcept {
    __libc_free(block);
}

namespace spectrad::test {
namespace {

SUITE_ON_EVERY_BACKEND(Allocation);

/// The file of each caller, on any thread. NVIDIA's libraries are not ours to mend; libasound and FFTW do count.
std::vector<std::string> allocators() {
    std::vector<std::string> files;
    for (std::size_t index = 0; index < std::min(call_count.load(), callers.size()); ++index) {
        Dl_info info{};
        const std::string path = dladdr(callers.at(index), &info) != 0 ? info.dli_fname : "unknown";
        const std::string file = path.substr(path.rfind('/') + 1);
        if (!starts_with(file, "libcu") && !starts_with(file, "libnv")) files.push_back(file);
    }
    return files;
}

/// Watches from the first batch to the sixtieth.
std::vector<std::string> watch(Backend& backend, Source& source, const std::function<void()>& midway) {
    const std::vector<StreamSpec> streams = streams_of_every_type(source.format().rate_hz);
    const GraphPlan plan = resolve(source.format(), {}, streams).plan;
    EXPECT_EQ(plan.streams.size(), streams.size());
    Pipeline pipeline{backend, plan_live(plan, 480)};
    Ledger ledger{plan};
    int batches = 0;
    call_count = 0;
    pipeline.run(source, [&](const Delivery& delivery) {
        is_watching = ++batches < 60;
        ledger.record(delivery);
        if (batches == 30) midway();
        if (batches == 60) pipeline.stop();
    });
    EXPECT_GE(batches, 60);
    return allocators();
}

TEST_P(Allocation, NothingIsAllocatedOnceRunningEvenThroughAnOverrun) {
    const AlsaRig rig{reference::noise(4800, 8, 24, 1), SampleFormat::s24_3le};
    EXPECT_EQ(watch(backend(), *open_device(AlsaRig::input()), [&] { rig.set_fault(Fault::overrun); }),
              std::vector<std::string>{});
}

TEST_P(Allocation, NothingIsAllocatedAsAFileLoops) {
    const TempDirectory folder;
    InputSettings input{InputKind::file, folder.write("take.au", steady_au_file(48000, 8, 4096))};
    input.pace = false;
    input.loop = true;
    EXPECT_EQ(watch(backend(), *open_file(input), [] {}), std::vector<std::string>{});
}

TEST_P(Allocation, TheWatchSeesASingleAllocation) {
    InputSettings input;
    input.channels = 4;
    std::vector<int> kept;
    EXPECT_EQ(watch(backend(), *open_signal(input), [&] { kept.resize(1); }).size(), 1U);
}

}  // namespace
}  // namespace spectrad::test
