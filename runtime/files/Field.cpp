#include "runtime/files/Field.h"

#include "runtime/icon/Icon.h"
#include "runtime/loading/Library.h"
#include "runtime/support/Error.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <set>

namespace graupel::runtime {
namespace {

/// Turns stored values into SI values, and says what is wrong with them.
class Decoder {
public:
  explicit Decoder(const Field &field) : field(field), encoding(field.variable.encoding()) {
    highest = largestValue(field.type);
    lowest = !field.positive ? -highest : field.type == GRAUPEL_F32 ? FLT_MIN : DBL_MIN;
  }

  /// Decodes in place. Returns whether all values are good.
  bool decodeAll(std::span<double> values) const {
    auto [times, over, plus] = field.conversion;
    bool plain =
        encoding.scale == 1 && encoding.offset == 0 && times == 1 && over == 1 && plus == 0;
    // Each loop vectorises, and a batch stays in the first-level cache between them.
    int64_t bad = 0;
    forEachRange(std::ssize(values), 2048, [&](Range range) {
      std::span<double> batch = values.subspan(range.first, range.count);
      if (encoding.unsignedOffset != 0)
        for (double &value : batch)
          value = encoding.raw(value);
      for (Interval fill : encoding.fills)
        for (double value : batch)
          bad |= fill.contains(value) ? -1 : 0;
      if (Interval valid = encoding.valid; valid.low > -HUGE_VAL || valid.high < HUGE_VAL)
        for (double value : batch)
          bad |= valid.contains(value) ? 0 : -1;
      if (!plain)
        for (double &value : batch)
          value = decode(value);
      for (double value : batch)
        bad |= isInRange(value) ? 0 : -1;
    });
    return bad == 0;
  }

  /// Refuses the variable for its first bad value, in the file's order.
  [[noreturn]] void refuse() const {
    Layout all = Layout::flat(field.layout.dimensions, field.layout.timeAxis, field.layout.time);
    forEachRange(all.columns(), 1 << 20, [&](Range range) {
      std::vector<double> stored(range.count);
      all.read(field.variable, range, stored.data());
      for (int64_t i = 0; i < range.count; ++i)
        if (std::string what = fault(encoding.raw(stored[i])); !what.empty())
          throw Error(field.variable.label(), " ", what, " at (", all.position(0, range.first + i),
                      ")");
    });
    throw Error(field.variable.label(), " changed while it was being read");
  }

private:
  double decode(double raw) const {
    auto [times, over, plus] = field.conversion;
    return encoding.unpack(raw) * times / over + plus;
  }

  bool isInRange(double value) const { return value >= lowest && value <= highest; }

  std::string fault(double raw) const {
    if (std::string why = encoding.whyMissing(raw); !why.empty())
      return why;
    double value = decode(raw);
    if (isInRange(value))
      return "";
    if (!std::isfinite(value))
      return std::isnan(value) ? "holds NaN" : "holds an infinite value";
    if (field.positive && value <= 0)
      return concat("must be positive, but is ", value);
    return concat("does not fit in ", typeName(field.type), ": it is ", value);
  }

  const Field &field;
  Encoding encoding;
  double lowest, highest;
};

} // namespace

static void readValues(const Field &field, Range range, double *values) {
  // A profile has one column, which serves for all.
  bool profile = field.layout.columnAxes.empty();
  int64_t levels = field.layout.levels(), count = profile ? 1 : range.count;
  field.layout.read(field.variable, {range.first, count}, values);
  if (Decoder decoder(field); !decoder.decodeAll({values, static_cast<size_t>(levels * count)}))
    decoder.refuse();
  if (profile)
    for (int64_t level = levels - 1; level >= 0; --level)
      std::fill_n(values + level * range.count, range.count, double{values[level]});
}

static void warnIfImplausible(const Field &field, std::span<const double> values) {
  static std::set<std::string> warned;
  double largest = std::ranges::max(values);
  if (field.peak && !field.peak->contains(largest) && warned.insert(field.variable.label()).second)
    warn(field.variable.label(), " reaches ", largest,
         ", where its largest value should lie between ", field.peak->low, " and ",
         field.peak->high, " ", field.units,
         "; if it is in other units, say so in its 'units' attribute");
}

void Field::read(Range range, double *values) const {
  int64_t size = levels() * range.count;
  if (size == 0)
    return;
  if (kind == Kind::Captured)
    return layout.read(variable, range, values);
  if (kind == Kind::HalfLevelHeights) {
    std::vector<double> half(size + range.count);
    readValues(*this, range, half.data());
    for (int64_t i = 0; i < size; ++i)
      values[i] = half[i] - half[i + range.count];
  } else {
    readValues(*this, range, values);
  }
  if (kind == Kind::Values && peak)
    warnIfImplausible(*this, {values, static_cast<size_t>(size)});
  if (kind == Kind::Values)
    return;
  if (kind == Kind::FullLevelHeights)
    icon::thicknessFromFullLevels(levels(), range.count, values);

  int64_t bad = std::find_if(values, values + size, [](double dz) { return !(dz > 0); }) - values;
  if (bad < size)
    throw Error("the layer thickness dz from ", variable.label(), " must be positive, but is ",
                values[bad], " at (",
                layout.position(bad / range.count, range.first + bad % range.count), ")");
}

} // namespace graupel::runtime
