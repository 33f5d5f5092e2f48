#pragma once

// What the GPU takes for the part of a work that no program can avoid.

#include <cstddef>

#include "bench/gpu/timing.hpp"

namespace spectrad {
namespace bench {

/// So many bytes, read and written together, at the speed of a large copy within the GPU's memory.
Lap copy_floor(std::size_t bytes);

/// A kernel that only reads so many bytes, launched `calls` times in a row.
Lap read_floor(std::size_t bytes, int calls);

/// So many fused multiply-adds in float32, at the speed of a kernel that does nothing else.
Lap arithmetic_floor(double operations);

/// An empty kernel, and the wait for its stream.
Lap launch_floor();

}  // namespace bench
}  // namespace spectrad
