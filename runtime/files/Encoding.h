// What a variable's stored numbers mean under the CF conventions: packing (section 8.1) and missing
// data (2.5.1).
#ifndef GRAUPEL_RUNTIME_FILES_ENCODING_H
#define GRAUPEL_RUNTIME_FILES_ENCODING_H

#include <cmath>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace graupel::runtime {

struct NumberType {
  /// NumPy's letters.
  enum Kind : char { Signed = 'i', Unsigned = 'u', Real = 'f' };
  Kind kind = Real;
  int bytes = 8;

  bool operator==(const NumberType &) const = default;
};

/// It holds numbers or text. An absent attribute has neither.
struct Attribute {
  NumberType type = {};
  std::vector<double> numbers = {};
  std::string text = {};
};

/// Includes both ends.
struct Interval {
  double low = -HUGE_VAL, high = HUGE_VAL;

  bool contains(double value) const { return value >= low && value <= high; }
};

class Encoding {
public:
  using Attributes = std::function<Attribute(const char *name)>;

  /// Refuses an attribute that it cannot understand. `label` names the variable in that message.
  Encoding(NumberType type, const Attributes &attributes, const std::string &label);

  /// The stored value, read as unsigned under `_Unsigned`. The members below take such raw values.
  double raw(double stored) const { return stored < 0 ? stored + unsignedOffset : stored; }
  double unpack(double raw) const { return raw * scale + offset; }

  /// Why the value is missing data, as in "holds the fill value -999"; empty if it is not.
  std::string whyMissing(double raw) const;

  double unsignedOffset = 0, scale = 1, offset = 0;
  /// A value is missing if it lies in one of the fills, or outside the valid range.
  std::vector<Interval> fills;
  Interval valid;

private:
  bool isUnpacked(const Attribute &attribute) const;
  Interval match(double number, const Attribute &attribute) const;
  void addFills(const Attribute &attribute);
  void addLimit(double number, const Attribute &attribute, bool isUpper);
  std::optional<double> defaultFill() const;

  NumberType type;
  bool isPacked = false;
};

} // namespace graupel::runtime

#endif
