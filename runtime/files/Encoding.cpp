#include "runtime/files/Encoding.h"

#include "runtime/support/Error.h"

#include <algorithm>
#include <cfloat>

namespace graupel::runtime {

constexpr NumberType singleType{NumberType::Real, 4}, shortType{NumberType::Signed, 2};

/// Reads an attribute, and the numbers in it if it is text, as in "-999" or "0.f, 1.f". Text
/// without a digit, such as "NaN" or "none", names no number. A `count` of 0 allows any number.
static Attribute readNumbers(const Encoding::Attributes &attributes, const char *name, size_t count,
                             const std::string &label) {
  Attribute attribute = attributes(name);
  std::string text = attribute.text;
  std::ranges::replace(text, ',', ' ');
  if (text.find_first_of("0123456789") != std::string::npos) {
    for (const std::string &word : split(text, ' ')) {
      std::optional<double> number = parseNumber(word.substr(0, word.find_last_not_of("fF") + 1));
      if (!number)
        throw Error(label, " has the ", name, " '", attribute.text,
                    "', which is not a number; correct or remove that attribute");
      attribute.numbers.push_back(*number);
    }
  }
  if (size_t found = attribute.numbers.size(); count > 0 && found > 0 && found != count)
    throw Error(label, " has a ", name, " of length ", found, ", not ", count,
                "; correct or remove that attribute");
  return attribute;
}

static double roundedToSingle(double value) {
  return std::abs(value) <= FLT_MAX ? static_cast<float>(value) : value;
}

Encoding::Encoding(NumberType type, const Attributes &attributes, const std::string &label)
    : type(type) {
  auto read = [&](const char *name, size_t count) {
    return readNumbers(attributes, name, count, label);
  };
  if (type.kind == NumberType::Signed && lowerCase(attributes("_Unsigned").text) == "true")
    unsignedOffset = std::ldexp(1, 8 * type.bytes);
  for (auto [name, member] : {std::pair("scale_factor", &scale), std::pair("add_offset", &offset)})
    for (double number : read(name, 1).numbers) {
      *member = number;
      isPacked = true;
    }

  if (Attribute range = read("valid_range", 2); !range.numbers.empty()) {
    addLimit(range.numbers[0], range, false);
    addLimit(range.numbers[1], range, true);
  }
  for (bool isUpper : {false, true})
    if (Attribute limit = read(isUpper ? "valid_max" : "valid_min", 1); !limit.numbers.empty())
      addLimit(limit.numbers[0], limit, isUpper);

  Attribute fill = read("_FillValue", 0);
  addFills(fill);
  addFills(read("missing_value", 0));
  // The default fill of reals is never data, and outlives a copy that declares another one.
  if (std::optional<double> unwritten = defaultFill();
      unwritten && (fill.numbers.empty() || type.kind == NumberType::Real))
    fills.push_back({*unwritten, *unwritten});
}

/// CF wants these attributes in the stored type. Reals on packed integers are in unpacked units.
bool Encoding::isUnpacked(const Attribute &attribute) const {
  return isPacked && scale != 0 && type.kind != NumberType::Real &&
         attribute.type.kind == NumberType::Real && attribute.text.empty();
}

/// The raw values that a number in an attribute stands for, in whatever type it was written.
Interval Encoding::match(double number, const Attribute &attribute) const {
  if (type == singleType)
    number = roundedToSingle(number);
  // All the doubles that round to a float: 1e20f is not 1e20.
  bool isCoarser = attribute.type == singleType && type.bytes > 2 && type != singleType;
  double slack = isCoarser && std::isfinite(number) ? std::abs(number) * FLT_EPSILON / 2 : 0;
  return {number - slack, number + slack};
}

void Encoding::addFills(const Attribute &attribute) {
  for (double number : attribute.numbers) {
    if (std::isnan(number))
      continue;
    fills.push_back(match(raw(number), attribute));
    // Doubles that once were floats.
    if (double single = roundedToSingle(number);
        type.kind == NumberType::Real && !fills.back().contains(single))
      fills.push_back({single, single});
    if (isUnpacked(attribute)) {
      double packed = std::round((number - offset) / scale);
      fills.push_back({packed, packed});
    }
  }
}

void Encoding::addLimit(double number, const Attribute &attribute, bool isUpper) {
  Interval limit = match(attribute.type == type ? raw(number) : number, attribute);
  if (isUnpacked(attribute)) {
    limit.low = limit.high = std::round((number - offset) / scale);
    isUpper = isUpper != (scale < 0);
  }
  if (isUpper)
    valid.high = std::fmin(valid.high, limit.high);
  else
    valid.low = std::fmax(valid.low, limit.low);
}

/// What netCDF stores where nothing was written, unless that value may also be data.
std::optional<double> Encoding::defaultFill() const {
  if (type.kind == NumberType::Real)
    return 0x1.ep122;
  // netCDF's conventions exempt bytes, and the usual packing into shorts starts at their fill.
  if (type.bytes == 1 || (isPacked && type == shortType))
    return std::nullopt;
  double values = std::ldexp(1, 8 * type.bytes);
  double fill = raw(type.kind == NumberType::Signed ? 1 - values / 2 : values - 1);
  bool isDeclaredValid = std::isfinite(valid.high - valid.low) && valid.contains(fill);
  return isDeclaredValid ? std::nullopt : std::optional(fill);
}

std::string Encoding::whyMissing(double raw) const {
  if (std::ranges::any_of(fills, [&](Interval fill) { return fill.contains(raw); }))
    return concat("holds the fill value ", raw);
  if (raw < valid.low || raw > valid.high)
    return concat("holds the ", isPacked ? "packed " : "", "value ", raw,
                  ", which is missing data outside its valid range [", valid.low, ", ", valid.high,
                  "],");
  return "";
}

} // namespace graupel::runtime
