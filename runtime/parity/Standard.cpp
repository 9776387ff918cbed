#include "runtime/parity/Standard.h"

#include "runtime/capture/Capture.h"
#include "runtime/files/Axes.h"
#include "runtime/support/Error.h"

#include <algorithm>
#include <cmath>

namespace graupel::runtime {

static bool isCaptured(const Argument &argument) {
  return argument.field && argument.field->kind == Field::Kind::Captured;
}

Expectation resultsOf(const std::shared_ptr<Trial> &other) {
  return [other](const Argument &argument) -> std::optional<Values> {
    const auto &theirs = other->binding.arguments;
    auto found = std::ranges::find_if(theirs, [&](const Argument &each) {
      return each.isWritten() && (each.name == argument.name ||
                                  (!each.result.empty() && each.result == argument.result));
    });
    if (found == theirs.end())
      return std::nullopt;
    if (found->shape != argument.shape)
      throw Error("'", argument.name, "' has another shape in ", other->library.path());
    return other->after.get(found - theirs.begin());
  };
}

Expectation capturedResults(const Input &input) {
  return [&input](const Argument &argument) -> std::optional<Values> {
    std::optional<Variable> variable = input.file().find(argument.name + captureResultSuffix);
    if (!variable)
      return std::nullopt;
    const Layout &layout = argument.resultLayout;
    Values values(layout.columns() * layout.levels());
    layout.read(*variable, {0, layout.columns()}, values.data());
    return values;
  };
}

Expectation resultsIn(const std::shared_ptr<NetcdfFile> &file, const Binding &binding,
                      int64_t time) {
  return [file, &binding, time](const Argument &argument) -> std::optional<Values> {
    std::optional<Variable> variable = file->find(argument.result);
    if (!variable)
      variable = file->find(argument.name);
    if (!variable)
      return std::nullopt;
    const Layout &own = argument.resultLayout;
    std::optional<Layout> layout;
    if (isCaptured(argument) || !own.speciesAxes.empty()) {
      if (std::ranges::equal(variable->dimensions, own.dimensions, {}, &Dimension::length,
                             &Dimension::length))
        layout = own;
    } else if (argument.columnAxis >= 0 && binding.grid) {
      layout = fitColumns(*variable, *binding.grid, own.levelAxis >= 0, time);
      if (layout && layout->levels() != own.levels())
        layout.reset();
    } else if (auto stored = fitAsStored(*variable, std::ssize(own.dimensions), time);
               stored && std::ranges::equal(stored->withoutTime().dimensions, own.dimensions, {},
                                            &Dimension::length, &Dimension::length)) {
      layout = own.levelAxis >= 0 && stored->timeAxis < 0 ? own : stored;
    }
    if (!layout)
      throw Error(variable->label(), " has the shape ", variable->shape(), ", but the result has (",
                  join(argument.shape), ") in Fortran's order; it belongs to another input");

    Field field{*variable, *layout};
    if (isCaptured(argument))
      field.kind = Field::Kind::Captured;
    if (argument.quantity && !argument.quantity->units.empty())
      field.conversion =
          findConversion(variable->text("units"), argument.quantity->units).value_or(Conversion{});
    Values values(own.columns() * own.levels());
    field.read({0, layout->columns()}, values.data());
    return values;
  };
}

/// By its own name, or by that of its variable.
static size_t findArgument(const Trial &trial, const std::string &name) {
  const std::vector<Argument> &all = trial.binding.arguments;
  auto found = std::ranges::find_if(all, [&](const Argument &each) {
    return each.name == lowerCase(name) || lowerCase(each.result) == lowerCase(name);
  });
  if (found == all.end())
    throw UsageError("--terms names '", name, "', which is no argument of ", trial.library->entry);
  return found - all.begin();
}

/// Adds to each value of a result the magnitudes of the terms that are summed into it. Values lie
/// level after level, so a shorter array repeats along a longer one.
static void addTerms(const Trial &trial, const std::string &sum, Values &sizes) {
  for (const std::string &term : split(sum, '+')) {
    Values product{1};
    auto fit = [&](size_t size) {
      size_t shorter = std::min(size, product.size()), longer = std::max(size, product.size());
      if (shorter == 0 || longer % shorter != 0)
        throw UsageError("the arrays in --terms ", term, " and their sum do not fit each other");
      for (size_t i = product.size(); i < longer; ++i)
        product.push_back(product[i % shorter]);
    };
    for (const std::string &name : split(term, '*')) {
      size_t index = findArgument(trial, name);
      bool isOut = trial.binding.arguments[index].intent == GRAUPEL_OUT;
      Values factor = (isOut ? trial.after : trial.before).get(index);
      fit(factor.size());
      for (size_t i = 0; i < product.size(); ++i)
        product[i] *= std::abs(factor[i % factor.size()]);
    }
    fit(sizes.size());
    for (size_t i = 0; i < product.size(); ++i)
      sizes[i % sizes.size()] += product[i];
  }
}

void checkTerms(const Terms &terms, const Trial &trial) {
  for (const auto &[result, sum] : terms) {
    size_t index = findArgument(trial, result);
    if (!trial.binding.arguments[index].isWritten())
      throw UsageError("--terms names '", result, "' as a sum, but it is not a result");
    if (sum.find_first_not_of("+*") == sum.npos)
      throw UsageError("--terms gives no terms for '", result, "'");
  }
}

/// A local array has no place in a file, and is shown with Fortran's subscripts.
static std::string locate(const Argument &argument, int64_t offset) {
  if (const Layout &layout = argument.resultLayout; !argument.result.empty())
    return layout.position(offset / layout.columns(), offset % layout.columns());
  std::vector<int64_t> subscripts;
  for (int64_t extent : argument.shape) {
    subscripts.push_back(offset % extent + 1);
    offset /= extent;
  }
  return "(" + join(subscripts) + ")";
}

/// A model's `out` arrays may hold anything before a call, and any array may hold NaN where it is
/// not used. Whether such a value is still there, as far as the argument's type can tell.
static bool isLeftOver(const Argument &argument, double before, double now) {
  if (!isCaptured(argument) || (argument.intent != GRAUPEL_OUT && std::isfinite(before)))
    return false;
  now = argument.type == GRAUPEL_F32 ? static_cast<float>(now) : now;
  return now == before || (std::isnan(now) && std::isnan(before));
}

/// What neither side has written is no result, and must not widen a tolerance.
static void forgetLeftovers(const Argument &argument, Values &before, Values &a, Values &b) {
  for (size_t i = 0; i < before.size(); ++i) {
    if (isLeftOver(argument, before[i], a[i]) && isLeftOver(argument, before[i], b[i]))
      a[i] = b[i] = 0;
    if (isLeftOver(argument, before[i], before[i]))
      before[i] = 0;
  }
}

static std::optional<double> findEnvelope(const Standard &standard, const Argument &argument,
                                          const Values &before) {
  std::optional<double> envelope;
  for (const Expectation &results : standard.singles) {
    std::optional<Values> single = results(argument), precise = standard.precise(argument);
    if (!single || !precise)
      continue;
    for (size_t i = 0; i < before.size(); ++i)
      if (isLeftOver(argument, before[i], (*precise)[i]))
        (*single)[i] = (*precise)[i] = 0;
    envelope = worse(envelope.value_or(0), compare(*single, *precise).largest);
  }
  return envelope;
}

std::optional<FieldVerdict> Standard::judge(const Trial &trial, size_t index, int64_t steps) {
  const Argument &argument = trial.binding.arguments[index];
  std::optional<Values> reference = expected(argument);
  if (!reference)
    return std::nullopt;
  Values x = trial.after.get(index), sizes = trial.before.get(index);
  forgetLeftovers(argument, sizes, x, *reference);
  FieldVerdict verdict;
  verdict.name = argument.result;
  // In f32 an untouched value differs from the reference's by its rounding.
  auto isUnchanged = [&](double now, double old) {
    return now == old ||
           (scale == Evidence::Envelope && static_cast<float>(now) == static_cast<float>(old));
  };
  for (size_t i = 0; i < x.size(); ++i) {
    verdict.changed += !isUnchanged((*reference)[i], sizes[i]);
    sizes[i] = std::abs(sizes[i]);
  }
  verdict.changed /= static_cast<double>(std::max<size_t>(x.size(), 1));
  for (const auto &[result, sum] : terms)
    if (findArgument(trial, result) == index)
      addTerms(trial, sum, sizes);
  verdict.peak = worse(peak(*reference), peak(sizes));
  if (argument.isReal())
    verdict.envelope = findEnvelope(*this, argument, trial.before.get(index));
  // Two builds may cross the same threshold in different steps.
  if (double &earlier = envelopes[argument.name]; verdict.envelope)
    verdict.envelope = earlier = steps > 1 ? worse(earlier, *verdict.envelope) : *verdict.envelope;

  if (scale == Evidence::Bits || !argument.isReal())
    verdict.comparison = compareExactly(x, *reference);
  else if (scale == Evidence::Double)
    verdict.comparison = compareF64(x, *reference, sizes, steps);
  else if (verdict.envelope)
    verdict.comparison =
        compareF32(x, *reference, worse(*verdict.envelope, floor * peak(*reference)));
  else
    throw Error("the f32 reference lacks '", argument.result, "', which ", name, " holds");
  if (verdict.comparison.largest != 0)
    verdict.where = locate(argument, verdict.comparison.where);
  return verdict;
}

} // namespace graupel::runtime
