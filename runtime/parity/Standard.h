// What a library's results are held to.
#ifndef GRAUPEL_RUNTIME_PARITY_STANDARD_H
#define GRAUPEL_RUNTIME_PARITY_STANDARD_H

#include "runtime/parity/Evidence.h"

namespace graupel::runtime {

/// The expected values of a result, if they are known.
using Expectation = std::function<std::optional<Values>(const Argument &)>;

/// These follow the trial as it goes on.
Expectation resultsOf(const std::shared_ptr<Trial> &other);
/// What the model got from the calls of a capture.
Expectation capturedResults(const Input &input);
Expectation resultsIn(const std::shared_ptr<NetcdfFile> &file, const Binding &binding,
                      int64_t time);

/// For a result that is a signed sum, its terms as --terms spells them: `a*b+c`.
using Terms = std::map<std::string, std::string>;

/// Refuses terms that do not fit the trial's arguments.
void checkTerms(const Terms &terms, const Trial &trial);

class Standard {
public:
  /// Empty where the reference lacks the result. The trial has made so many steps.
  std::optional<FieldVerdict> judge(const Trial &trial, size_t argument, int64_t steps);

  std::string name, rule;
  Evidence::Scale scale = Evidence::Double;
  Expectation expected;
  /// The envelope is the largest difference between any of `singles` and `precise`.
  std::vector<Expectation> singles;
  Expectation precise;
  double floor = 0; ///< The least envelope that sets a tolerance, as a share of the peak.
  Terms terms;

private:
  std::map<std::string, double> envelopes; ///< The largest of the steps so far, by argument.
};

} // namespace graupel::runtime

#endif
