#include "runtime/loading/Trial.h"

#include "runtime/loading/Device.h"

#include <algorithm>

namespace graupel::runtime {

Trial::Trial(const Library &library, Binding bound, int64_t columns, int phases)
    : library(library), binding(std::move(bound)), before(binding, columns),
      after(binding, columns), context(library), phases(phases) {}

std::optional<size_t> Trial::find(const std::string &argument) const {
  auto found = std::ranges::find(binding.arguments, argument, &Argument::name);
  if (found == binding.arguments.end())
    return std::nullopt;
  return found - binding.arguments.begin();
}

void Trial::call(int phase) {
  if (phases > 0)
    after.set(find("graupel_phase").value(), Values{static_cast<double>(phase)});
  if (library.gpu()) {
    DeviceState resident(Device(library), library, binding, after.columns());
    resident.fillFrom(after, false);
    context.call(resident.values());
    resident.copyTo(after);
  } else {
    std::vector<graupel_value> values;
    after.describe(0, values);
    context.call(values);
  }
}

void Trial::step() {
  after.zeroOutputs();
  runPhase(1);
  for (int number = 2; number <= phases; ++number)
    call(number);
}

void Trial::runPhase(int number) {
  before.fillFrom(after, false);
  call(number);
}

void copyArguments(const Binding &binding, const State &from, State &to) {
  Values buffer;
  for (size_t i = 0; i < binding.arguments.size(); ++i)
    if (!binding.arguments[i].isColumnCount)
      to.set(i, from.view(i, buffer));
}

} // namespace graupel::runtime
