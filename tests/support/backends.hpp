#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>

#include "dsp/backend/open.hpp"
#include "dsp/cpu/cpu_backend.hpp"

namespace spectrad::test {

/// A test that runs once for each way to compute, and is skipped for those that this machine lacks.
/// Managed memory runs on a discrete GPU only if SPECTRAD_TEST_MANAGED is set.
/// With `copy` memory, work is cut as on a TX2, so that one GPU runs both forms of the fused kernel on small batches.
class EveryBackend : public testing::TestWithParam<BackendChoice> {
protected:
    void SetUp() override {
        if (GetParam().kind == BackendKind::cpu) {
            if (!has_cpu_backend()) GTEST_SKIP() << "this build has no FFTW";
            return;
        }
        if (!find_gpu().found) GTEST_SKIP() << find_gpu().why_not;
        const bool may_manage = find_gpu().gpu.integrated || std::getenv("SPECTRAD_TEST_MANAGED") != nullptr;
        if (GetParam().memory == MemoryMode::managed && !may_manage) GTEST_SKIP() << "managed memory on a discrete GPU";
        cut_work_as_on_tx2(GetParam().memory == MemoryMode::copy);
    }

    void TearDown() override { cut_work_as_on_tx2(false); }

    Backend& backend() {
        if (!backend_) backend_ = open_backend(GetParam());
        return *backend_;
    }

private:
    std::unique_ptr<Backend> backend_;
};

inline std::vector<BackendChoice> all_backends() {
    std::vector<BackendChoice> choices{BackendChoice{}};
    for (const MemoryMode memory : {MemoryMode::mapped, MemoryMode::copy, MemoryMode::managed}) {
        for (const Kernels kernels : {Kernels::fused, Kernels::cufft}) {
            choices.push_back({BackendKind::cuda, memory, {}, kernels});
        }
    }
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
// NOLINTEND(bugprone-macro-parentheses)
