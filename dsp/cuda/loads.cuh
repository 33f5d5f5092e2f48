#pragma once

#include "dsp/ops/precision.hpp"

namespace spectrad {

__device__ __forceinline__ Complex read_only(const Complex* value) {
    const float2 pair = __ldg(reinterpret_cast<const float2*>(value));
    return {pair.x, pair.y};
}

__device__ __forceinline__ Pair<float> read_only(const Pair<float>* value) {
    const float2 pair = __ldg(reinterpret_cast<const float2*>(value));
    return {pair.x, pair.y};
}

__device__ __forceinline__ Pair<double> read_only(const Pair<double>* value) {
    const double2 pair = __ldg(reinterpret_cast<const double2*>(value));
    return {pair.x, pair.y};
}

/// The same address in global memory, with its origin hidden from nvcc. A constant offset from it is then part of the
/// load or store, where nvcc 13 would work each address out afresh.
template <typename T>
__device__ __forceinline__ T* settled(T* address) {
    asm("" : "+l"(address));
    return address;
}

/// Stores to global memory what this kernel will not read, so that the cache lets go of it first.
// NOLINTNEXTLINE(readability-non-const-parameter): it cannot see into the assembly.
__device__ __forceinline__ void write_once(float* address, float value) {
    asm volatile("st.global.cs.f32 [%0], %1;" : : "l"(address), "f"(value));
}

/// Starts fetching a line of global memory into L2.
__device__ __forceinline__ void prefetch(const void* address) {
    asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
}

/// The same into L1, for a kernel that reads little else.
__device__ __forceinline__ void prefetch_near(const void* address) {
    asm volatile("prefetch.global.L1 [%0];" : : "l"(address));
}

}  // namespace spectrad
