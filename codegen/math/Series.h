// The constants of the inline exponentials and logarithms, and how polynomials are evaluated.
#ifndef GRAUPEL_CODEGEN_MATH_SERIES_H
#define GRAUPEL_CODEGEN_MATH_SERIES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

namespace graupel {

enum class Base : uint8_t { Two, E, Ten };

/// Polynomials list their lowest power first.
enum class Series : uint8_t {
  Exp,           ///< base^r, for results within a factor sqrt(2) of 1.
  Log,           ///< log((1 + s)/(1 - s))/s in powers of s^2, for the same arguments.
  LogOfTwo,      ///< One value.
  SplitLogOfTwo, ///< ln 2 in two parts. The first times any exponent is exact.
  TableExp,      ///< (base^r - 1)/r, for results within a factor 2^(1/32) of 1.
  TableLog,      ///< log(1 + r)/r, for |r| <= 1/30.
  Powers,        ///< 2^(j/16), for j from 0 to 15.
  Reciprocals,   ///< Nearly 1/(1 + j/15).
  Logarithms,    ///< -log2 of each of those.
  // The last five again, with tables of 128 values in place of 16. Only in f64.
  FineTableExp,
  FineTableLog,
  FinePowers,
  FineReciprocals,
  FineLogarithms,
};

/// The values for a floating-point type of 32 or 64 bits.
llvm::ArrayRef<double> getSeries(Series series, Base base, unsigned bits);

/// Estrin's scheme, whose depth grows with the logarithm of the degree. `ops` offers
/// `constant(double)`, `mul(a, b)` and `fma(a, b, c)`.
template <typename Ops, typename Value>
Value evaluatePolynomial(Ops &ops, llvm::ArrayRef<double> coefficients, Value x) {
  llvm::SmallVector<Value> terms;
  for (double coefficient : coefficients)
    terms.push_back(ops.constant(coefficient));
  while (terms.size() > 3) {
    llvm::SmallVector<Value> pairs;
    for (size_t k = 0; k < terms.size(); k += 2)
      pairs.push_back(k + 1 < terms.size() ? ops.fma(terms[k + 1], x, terms[k]) : terms[k]);
    terms = pairs;
    x = ops.mul(x, x);
  }
  // For three terms Horner's rule is as shallow, and saves a multiplication.
  Value sum = terms.pop_back_val();
  while (!terms.empty())
    sum = ops.fma(sum, x, terms.pop_back_val());
  return sum;
}

} // namespace graupel

#endif
