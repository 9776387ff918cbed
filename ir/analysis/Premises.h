// Conjunctions of conditions, and quick proofs from them. They are compared by the thousand, which
// is too often for the exact proofs of Constraints.h.
#ifndef GRAUPEL_IR_ANALYSIS_PREMISES_H
#define GRAUPEL_IR_ANALYSIS_PREMISES_H

#include "ir/analysis/Conditions.h"
#include "ir/analysis/Linear.h"

namespace graupel::sdf {

/// For a signed inequality of integers: the expression that it says is not negative.
std::optional<Linear> getMargin(Literal literal);

/// Literals that all hold. Each proof may miss what is true, and never claims what is not.
class Premises {
public:
  /// Adds what does not follow already. Returns false if the premises can then never hold.
  [[nodiscard]] bool add(Literal literal);

  bool provesNonNegative(const Linear &expression) const { return proves(expression, 0); }
  bool implies(const Premises &other) const;
  llvm::SmallVector<Literal> getLiterals() const;

private:
  struct Premise {
    Literal literal;
    std::optional<Linear> margin;
  };
  bool proves(const Linear &expression, unsigned depth) const;
  bool implies(const Premise &premise) const;

  llvm::SmallVector<Premise, 2> premises;
};

} // namespace graupel::sdf

#endif
