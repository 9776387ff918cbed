// All that verify finds out.
#ifndef GRAUPEL_RUNTIME_PARITY_EVIDENCE_H
#define GRAUPEL_RUNTIME_PARITY_EVIDENCE_H

#include "runtime/bench/Profile.h"
#include "runtime/files/Record.h"
#include "runtime/parity/Budgets.h"
#include "runtime/parity/Tolerance.h"

namespace graupel::runtime {

struct FieldVerdict {
  std::string name, where;
  Comparison comparison;
  double peak = 0;                     ///< Of the reference and the input.
  double changed = 0;                  ///< The share of values that the reference changes.
  std::optional<double> envelope = {}; ///< The largest error of the source's own f32 build.
  bool isJudged = true;

  bool passes() const { return !isJudged || comparison.passes(); }
  /// Of the tolerance that is used most.
  double share() const;
};

struct StepVerdict {
  int64_t step;
  std::string field;   ///< That uses most of its tolerance.
  double relative = 0; ///< The largest error of any field over its peak.
  double share = 0;
};

struct PhaseVerdict {
  Section phase;
  std::vector<FieldVerdict> fields; ///< Those that either side changes.
};

struct Evidence {
  std::string against, rule;
  enum Scale : uint8_t { Bits, Double, Envelope } scale = Double;
  int64_t steps = 1;
  std::vector<FieldVerdict> fields; ///< After the last step.
  std::vector<std::string> unjudged;
  std::vector<Budget> budgets; ///< The worst of all steps.
  double budgetTolerance = 0;
  std::vector<StepVerdict> growth;
  std::string phasesAgainst;
  std::vector<PhaseVerdict> phases;
  std::optional<std::vector<Branch>> branches;
  std::vector<std::string> failed;

  /// The power of the number of steps that fits the relative errors best.
  std::optional<double> growthExponent() const;
  /// Where the input is too idle to show a fault.
  std::vector<std::string> warnings() const;
};

/// With `allBranches`, it lists each condition.
void print(const Evidence &evidence, bool allBranches);
Json describe(const Evidence &evidence);

} // namespace graupel::runtime

#endif
