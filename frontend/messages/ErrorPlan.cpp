#include "frontend/messages/ErrorPlan.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;
using Term = ErrorPlan::Term;

namespace {
/// Works out the error, if any, that follows from one surveyed place.
class Planner {
public:
  Planner(Texts &texts, const Survey &survey)
      : texts(texts), survey(survey), rest(survey.end.marker, survey.end.known) {}

  std::optional<ErrorPlan::Exit> plan(const Outputs &outputs, ArrayRef<Object *> codes,
                                      Operation *end, Continuation::KnownLoops &loops) {
    // Where the source goes on with its work, its results are kept.
    if (failed(rest.runTo(end, loops)) || (rest.doesWork() && !survey.end.jumps))
      return std::nullopt;
    unsigned tag = 0;
    for (Object *text : outputs.texts)
      if (!addText(++tag, texts.getStorage(*text), outputs.texts.size() == 1))
        return std::nullopt;
    bool isRaised = false;
    for (Object *integer : outputs.integers) {
      ++tag;
      Value value = rest.getFinal(integer->container);
      bool isCode = llvm::is_contained(codes, integer);
      bool raises = isCode && rest.isNonZero(value);
      isRaised |= raises;
      bool isChanged = value != rest.getInitial(integer->container) ||
                       llvm::is_contained(survey.end.integers, integer);
      if (!raises && !isChanged && !(value && getConstant(value)))
        continue;
      if (std::optional<Term> term = getTerm(value, integer))
        exit.fields.push_back({tag, std::nullopt, {*term}});
      else if (isCode)
        return std::nullopt;
    }
    return isRaised && hasMessage ? std::optional(exit) : std::nullopt;
  }

private:
  bool addText(unsigned tag, const Texts::Storage &storage, bool isAlone) {
    auto stays = [&](Object *part) {
      return rest.getFinal(part->container) == rest.getInitial(part->container);
    };
    Value selector = rest.getFinal(storage.selector->container);
    std::optional<int64_t> number = selector ? getConstant(selector) : std::nullopt;
    // Of several texts, the message is one that this path gives.
    bool isGiven = isAlone || !stays(storage.selector) ||
                   llvm::is_contained(survey.end.integers, storage.selector);
    if (number && isGiven && isMessage(texts.book[*number]) && !std::exchange(hasMessage, true))
      exit.message = describe(texts.book[*number]);
    ErrorPlan::Field &field = exit.fields.emplace_back(ErrorPlan::Field{tag, std::nullopt, {}});
    if (stays(storage.selector) && llvm::all_of(storage.integers, stays) &&
        llvm::all_of(storage.reals, stays))
      return true;
    if (!number)
      return false;
    field.phrase = *number;
    for (bool isReal : {false, true})
      for (Object *part : ArrayRef(isReal ? storage.reals : storage.integers)
                              .take_front(countValues(texts.book[*number], isReal))) {
        std::optional<Term> term = getTerm(rest.getFinal(part->container), part);
        if (!term)
          return false;
        field.values.push_back(*term);
      }
    return true;
  }

  std::optional<Term> getVariable(Value value, function_ref<bool(Object *)> isWanted) {
    auto read = value.getDefiningOp<sdf::ReadOp>();
    for (const auto &[key, object] : survey.variables) {
      bool holds = survey.end.known.lookup(object->container) == value ||
                   (read && read.getContainer() == object->container &&
                    rest.getInitial(object->container) == value);
      if (!holds || !isWanted(object) || object->element != value.getType() ||
          !object->container.getParentBlock()->findAncestorOpInBlock(*survey.end.marker))
        continue;
      if (object->selector) {
        // Which number this is depends on the phrase.
        const auto *owner = llvm::find_if(survey.variables, [object = object](const auto &other) {
          return other.second == object->selector;
        });
        Value phrase = survey.end.known.lookup(object->selector->container);
        if (owner == survey.variables.end() || !phrase || !getConstant(phrase))
          continue;
        exit.phrases[owner->first] = *getConstant(phrase);
      }
      return Term{{}, key, {}, {}, {}, {}};
    }
    return std::nullopt;
  }

  /// Prefers the variable `own`, which gives the same term for each copy of an unrolled loop.
  std::optional<Term> getTerm(Value value, Object *own, unsigned depth = 0) {
    constexpr unsigned kMostDepth = 8;
    if (!value || depth > kMostDepth)
      return std::nullopt;
    if (std::optional<Term> term = getVariable(value, [&](Object *other) { return other == own; }))
      return term;
    if (TypedAttr constant; matchPattern(value, m_Constant(&constant)))
      return Term{constant, {}, {}, {}, {}, {}};
    if (std::optional<Term> term = getVariable(value, [](Object *) { return true; }))
      return term;
    Operation *op = value.getDefiningOp();
    if (!op || op->getNumResults() != 1 ||
        !isa<arith::ArithDialect, math::MathDialect>(op->getDialect()))
      return std::nullopt;
    Term term{{}, {}, op->getName(), op->getAttrDictionary(), value.getType(), {}};
    for (Value operand : op->getOperands()) {
      std::optional<Term> inner = getTerm(operand, nullptr, depth + 1);
      if (!inner)
        return std::nullopt;
      term.operands.push_back(*inner);
    }
    return term;
  }

  Texts &texts;
  const Survey &survey;
  Continuation rest;
  ErrorPlan::Exit exit;
  bool hasMessage = false;
};
} // namespace

void frontend::planExits(ErrorPlan &plan, Texts &texts, const Outputs &outputs,
                         ArrayRef<Survey> surveys, Operation *end,
                         const DenseMap<Object *, ErrorPlan::Key> &keys) {
  auto isConditional = [&](const Survey &survey) {
    return !survey.variables.empty() && survey.end.marker->getBlock() != end->getBlock();
  };
  std::vector<BlockEnd> ends;
  for (const Survey &survey : llvm::make_filter_range(surveys, isConditional))
    ends.push_back(survey.end);
  SmallVector<Object *> codes;
  for (Object *integer : outputs.integers)
    if (keys.contains(integer) && isErrorCode(integer->container, ends)) {
      codes.push_back(integer);
      plan.codes.insert(keys.at(integer));
    }
  if (codes.empty())
    return;

  // A block is lifted once for each iteration of an unrolled loop, and all its copies must agree.
  std::map<ErrorPlan::Site, std::optional<ErrorPlan::Exit>> exits;
  Continuation::KnownLoops loops;
  DenseMap<const void *, unsigned> misses;
  for (const Survey &survey : surveys) {
    bool isCandidate =
        isConditional(survey) &&
        (survey.end.hasMessage || survey.end.jumps || llvm::any_of(codes, [&](Object *code) {
           return llvm::is_contained(survey.end.integers, code);
         }));
    // Each attempt follows the rest of the program. A block without a message that has been no exit
    // in several calls in a row is left as plain control flow in the others.
    constexpr unsigned kMostMisses = 6;
    unsigned &missed = misses[survey.site.back()];
    isCandidate &= survey.end.hasMessage || missed < kMostMisses;
    std::optional<ErrorPlan::Exit> exit =
        isCandidate ? Planner(texts, survey).plan(outputs, codes, end, loops) : std::nullopt;
    missed = exit ? 0 : missed + (isCandidate ? 1 : 0);
    if (auto [entry, isNew] = exits.try_emplace(survey.site, exit); entry->second != exit)
      entry->second.reset();
  }
  for (const auto &[site, exit] : exits)
    if (exit)
      plan.exits[site] = *exit;
}
