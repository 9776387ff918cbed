#include "codegen/math/Series.h"

#include "llvm/Support/ErrorHandling.h"

#include <vector>

llvm::ArrayRef<double> graupel::getSeries(Series series, Base base, unsigned bits) {
  struct Row {
    Series series;
    Base base;
    unsigned bits;
    std::vector<double> values;
  };
  static const std::vector<Row> rows = {
#include "codegen/math/Coefficients.inc"
  };
  for (const Row &row : rows)
    if (row.series == series && row.base == base && row.bits == bits)
      return row.values;
  llvm::reportFatalInternalError("coefficients.py does not derive this series");
}
