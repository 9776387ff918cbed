// Arithmetic that libraries and manifests hold as text.
#ifndef GRAUPEL_RUNTIME_SUPPORT_FORMULA_H
#define GRAUPEL_RUNTIME_SUPPORT_FORMULA_H

#include <functional>
#include <string>
#include <vector>

namespace graupel::runtime {

/// One number, or one for each column. They are wider than f64, so that the rounding of a budget
/// does not count against a kernel.
using Numbers = std::vector<long double>;

/// A formula has numbers, names, + - * /, parentheses, and the functions min, max and int.
Numbers evaluate(const std::string &formula,
                 const std::function<Numbers(const std::string &)> &valueOf);

} // namespace graupel::runtime

#endif
