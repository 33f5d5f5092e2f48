#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>

#include "dsp/backend/open.hpp"
#include "dsp/cpu/cpu_backend.hpp"

namespace spectrad::test {

/// A test that computes on the CPU alone.
class CpuOnly : public testing::Test {
protected:
    void SetUp() override {
        if (!has_cpu_backend()) GTEST_SKIP() << "this build has no FFTW";
    }
};

/// A test that runs once for each way to compute that this machine has.
/// With `copy` memory, work is cut as on a TX2, so that one GPU runs both forms of the fused kernel on small batches.
class EveryBackend : public testing::TestWithParam<BackendChoice> {
protected:
    void SetUp() override {
        if (GetParam().kind == BackendKind::cpu) {
            if (!has_cpu_backend()) GTEST_SKIP() << "this build has no FFTW";
            return;
        }
        cut_work_for(GetParam().memory == MemoryMode::copy ? tx2_size : GpuSize{});
    }

    void TearDown() override { cut_work_for({}); }

    Backend& backend() {
        if (!backend_) backend_ = open_backend(GetParam());
        return *backend_;
    }

    /// Another back end to compare with. It is the CPU's if the build has that, so that all are held to each other.
    static std::unique_ptr<Backend> open_baseline() {
        return open_backend(has_cpu_backend() ? BackendChoice{} : GetParam());
    }

private:
    std::unique_ptr<Backend> backend_;
};

/// None without a GPU, which the test `Gpu.RunsItsFormOfEveryTest` then reports. Managed memory runs on a discrete GPU
/// only if SPECTRAD_TEST_MANAGED is set.
inline std::vector<BackendChoice> gpu_backends(const std::vector<Kernels>& kinds = {Kernels::fused, Kernels::cufft}) {
    std::vector<BackendChoice> choices;
    if (!find_gpu().found) return choices;
    const bool may_manage = find_gpu().gpu.integrated || std::getenv("SPECTRAD_TEST_MANAGED") != nullptr;
    for (const MemoryMode memory : {MemoryMode::mapped, MemoryMode::copy, MemoryMode::managed}) {
        for (const Kernels kernels : kinds) {
            if (memory != MemoryMode::managed || may_manage)
                choices.push_back({BackendKind::cuda, memory, {}, kernels});
        }
    }
    return choices;
}

inline std::vector<BackendChoice> all_backends() {
    std::vector<BackendChoice> choices = gpu_backends();
    choices.insert(choices.begin(), BackendChoice{});
    return choices;
}

inline std::string backend_test_name(const testing::TestParamInfo<BackendChoice>& info) {
    std::string name = info.param.label();
    std::replace(name.begin(), name.end(), ' ', '_');
    return name;
}

}  // namespace spectrad::test

namespace spectrad {

inline std::ostream& operator<<(std::ostream& stream, const BackendChoice& choice) {
    return stream << choice.label();
}

}  // namespace spectrad

/// Declares a suite whose `TEST_P`s run on every back end.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name.
#define SUITE_ON_EVERY_BACKEND(Suite) \
    using Suite = EveryBackend;       \
    INSTANTIATE_TEST_SUITE_P(On, Suite, testing::ValuesIn(all_backends()), backend_test_name)

/// The same for some of the GPU's.
#define SUITE_ON_GPU(Suite, choices)                      \
    GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Suite); \
    INSTANTIATE_TEST_SUITE_P(On, Suite, testing::ValuesIn(choices), backend_test_name)
// NOLINTEND(bugprone-macro-parentheses)
