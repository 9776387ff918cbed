#include "runtime/parity/Tolerance.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace graupel::runtime {

/// No error uses none of a tolerance of zero.
static double shareOf(double error, double tolerance) {
  if (!std::isfinite(tolerance))
    return NAN;
  return error == 0 ? 0 : error / tolerance;
}

double worse(double a, double b) { return std::isnan(a) || a >= b ? a : b; }

double peak(Samples values) {
  double largest = 0;
  for (double value : values)
    largest = worse(largest, std::abs(value));
  return largest;
}

bool Comparison::passes() const {
  return std::isfinite(largest) && std::ranges::all_of(shares, [](double s) { return s <= 1; });
}

Comparison compare(Samples x, Samples reference) {
  Comparison result;
  int64_t equal = 0;
  for (int64_t i = 0; i < std::ssize(x); ++i) {
    equal += std::bit_cast<uint64_t>(x[i]) == std::bit_cast<uint64_t>(reference[i]);
    double error = std::abs(x[i] - reference[i]);
    if (!std::isnan(result.largest) && !(error <= result.largest)) {
      result.largest = error;
      result.where = i;
    }
  }
  if (!x.empty())
    result.equalShare = static_cast<double>(equal) / static_cast<double>(x.size());
  return result;
}

Comparison compareF64(Samples x, Samples reference, Samples input, int64_t steps) {
  Comparison result = compare(x, reference);
  double fieldPeak = worse(peak(reference), peak(input)), pointwise = 0;
  for (size_t i = 0; i < x.size(); ++i) {
    double size = std::max(std::abs(reference[i]), std::abs(input[i])) + 1e-6 * fieldPeak;
    pointwise = worse(pointwise, shareOf(std::abs(x[i] - reference[i]), 1e-8 * size * steps));
  }
  result.tolerance = 1e-11 * fieldPeak * steps;
  result.shares = {shareOf(result.largest, result.tolerance), pointwise};
  return result;
}

Comparison compareF32(Samples x, Samples reference, double envelope) {
  Comparison result = compare(x, reference);
  result.tolerance = 3 * envelope;
  result.shares = {shareOf(result.largest, result.tolerance)};
  return result;
}

Comparison compareExactly(Samples x, Samples reference) {
  Comparison result = compare(x, reference);
  result.shares = {shareOf(1 - result.equalShare, 0)};
  return result;
}

} // namespace graupel::runtime
