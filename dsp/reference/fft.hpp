#pragma once

// This folder holds slow, obvious float64 answers for `selftest` and the tests. It shares no code with the back ends.

#include <complex>
#include <vector>

namespace spectrad::reference {

using Values = std::vector<std::complex<double>>;

/// The unscaled forward transform, of any length.
Values fft(const Values& signal);

/// ‖actual − expected‖ / ‖expected‖: 0 if they are equal, and infinite if their sizes differ or a value is NaN.
double relative_error(const std::vector<float>& actual, const std::vector<double>& expected);

}  // namespace spectrad::reference
