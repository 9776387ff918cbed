// How far a field may be from its reference. docs/parity.md gives the reasons.
#ifndef GRAUPEL_RUNTIME_PARITY_TOLERANCE_H
#define GRAUPEL_RUNTIME_PARITY_TOLERANCE_H

#include <cstdint>
#include <span>
#include <vector>

namespace graupel::runtime {

/// A NaN anywhere makes `largest` and the shares NaN.
struct Comparison {
  double largest = 0; ///< max |x - ref|
  int64_t where = 0;
  double equalShare = 1;      ///< Of values with the same bits.
  double tolerance = 0;       ///< For `largest`.
  std::vector<double> shares; ///< Of each tolerance, used.

  bool passes() const;
};

using Samples = std::span<const double>;

/// With no tolerance yet.
Comparison compare(Samples x, Samples reference);

/// Within 1e-11 of the peak everywhere, and within 1e-8 of each point's own size. The errors
/// of several steps may add up.
Comparison compareF64(Samples x, Samples reference, Samples input, int64_t steps = 1);

/// Within three times `envelope`, the largest error of the reference's own f32 build.
Comparison compareF32(Samples x, Samples reference, double envelope);

/// Every bit is the same, and none is NaN.
Comparison compareExactly(Samples x, Samples reference);

/// The larger of the two, or NaN if either is.
double worse(double a, double b);
double peak(Samples values);

/// The relative change that a conserved total may show.
inline double conservationTolerance(bool single) { return single ? 1e-6 : 1e-14; }

} // namespace graupel::runtime

#endif
