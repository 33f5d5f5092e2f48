#pragma once

#include "dsp/ops/common.hpp"

namespace spectrad {

/// An inverse real 2-D FFT in float32, unscaled, and the copy that crops it, with nothing in between going through
/// memory. Only for sizes that the processor `inverts_planes` of.
struct PlanesOp {
    int rows;
    int columns;
    const Complex* spectra;  ///< [items, planes], or [items] if there are weights.
    const Complex* weights;  ///< Null, or [planes] of spectra that each item's is first multiplied by.
    std::int64_t stride;     ///< From one spectrum to the next, in both.
    int items;
    int planes;
    int first_row;
    int first_column;
    int kept_rows;
    int kept_columns;
    float* out;  ///< [items, planes, kept_rows, kept_columns]
};

}  // namespace spectrad
