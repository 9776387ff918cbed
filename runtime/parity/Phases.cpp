#include "runtime/parity/Phases.h"

#include "runtime/support/Text.h"

#include <algorithm>
#include <cfloat>

namespace graupel::runtime {

static bool haveTheSameArguments(const Trial &a, const Trial &b) {
  return std::ranges::equal(a.binding.arguments, b.binding.arguments, [](auto &x, auto &y) {
    return x.name == y.name && x.shape == y.shape && x.isReal() == y.isReal();
  });
}

/// The other library's phases, if they are those of `tested`.
static std::shared_ptr<Trial> startRival(const Trial *other, const Profile &own,
                                         const Trial &tested) {
  std::optional<Profile> theirs = other ? Profile::of(other->library) : std::nullopt;
  if (!theirs || theirs->locals != own.locals ||
      !std::ranges::equal(theirs->phases, own.phases, {}, &Section::name, &Section::name))
    return nullptr;
  std::shared_ptr<Trial> rival = theirs->start(Profile::Scheduled, other->binding, other->after);
  return haveTheSameArguments(*rival, tested) ? rival : nullptr;
}

void judgePhases(const Trial &trial, const Trial *other, const Standard &whole,
                 Evidence &evidence) {
  std::optional<Profile> profile = Profile::of(trial.library);
  if (!profile || profile->phases.size() < 2)
    return;
  auto start = [&](Profile::Probe probe) {
    return profile->start(probe, trial.binding, trial.after);
  };
  std::shared_ptr<Trial> tested = start(Profile::Scheduled);
  std::shared_ptr<Trial> reference = startRival(other, *profile, *tested);
  Standard standard;
  standard.terms = whole.terms;
  standard.name = reference ? other->library.path() : "its own source, built with no schedule";
  if (reference && whole.scale == Evidence::Bits)
    standard.scale = Evidence::Bits;
  if (!reference)
    reference = start(Profile::Source);
  standard.expected = resultsOf(reference);

  std::vector<std::shared_ptr<Trial>> followers{tested};
  if (standard.scale != Evidence::Bits &&
      (trial.roundsToSingle() || tested->isSingle() || reference->roundsToSingle())) {
    std::shared_ptr<Trial> single = start(Profile::Single), precise = start(Profile::Source);
    if (!single)
      return;
    followers.insert(followers.end(), {single, precise});
    standard.scale = Evidence::Envelope;
    standard.singles = {resultsOf(single)};
    standard.precise = resultsOf(precise);
    standard.floor = 4 * FLT_EPSILON; // A short phase may have no error at all.
  }
  evidence.phasesAgainst =
      standard.name + (profile->phasesKeepSchedule
                           ? ""
                           : " (the schedule does not apply to separate phases; these use auto)");

  reference->after.zeroOutputs();
  for (const Section &phase : profile->phases) {
    int number = static_cast<int>(evidence.phases.size()) + 1;
    for (const std::shared_ptr<Trial> &follower : followers) {
      copyArguments(tested->binding, reference->after, follower->after);
      follower->runPhase(number);
    }
    reference->runPhase(number);

    PhaseVerdict &verdict = evidence.phases.emplace_back(PhaseVerdict{phase, {}});
    for (size_t i = 0; i < tested->binding.arguments.size(); ++i) {
      const Argument &argument = tested->binding.arguments[i];
      if (!argument.isWritten() || (tested->before.get(i) == tested->after.get(i) &&
                                    reference->before.get(i) == reference->after.get(i)))
        continue;
      FieldVerdict field = standard.judge(*tested, i, 1).value();
      field.name = profile->nameOf(argument);
      // Rounding or a dropped guard may change a local flag. What follows from it is judged.
      field.isJudged = argument.isReal() || i < trial.binding.arguments.size();
      if (!field.passes())
        evidence.failed.push_back(concat(field.name, " in phase ", phase.name));
      verdict.fields.push_back(field);
    }
  }
}

} // namespace graupel::runtime
