#pragma once

#include "dsp/ops/common.hpp"

namespace spectrad {

/// A bank's correlations in float32, summed term by term. Its arrays are packed. Only for a processor that
/// `sums_directly`.
struct DirectOp {
    static constexpr int group = 8;  ///< So many kernels lie side by side.

    struct Side {
        int input;
        int kernel;
        int padding;  ///< The zeros before the input.
        int output;
    };

    int items;
    int channels;
    int kernels;
    Side rows;
    Side columns;
    const float* in;       ///< [items, channels, rows, columns]
    const float* weights;  ///< [groups, channels, rows, columns, group]
    float* out;            ///< [items, kernels, rows, columns]
};

}  // namespace spectrad
