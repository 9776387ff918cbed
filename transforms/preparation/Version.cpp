// sdf-version. A scalar that every column sets for itself may be left unset for some values of a
// switch, and then holds what another column left in it:
//
//     do k;  do i;  if (mode == 1) s = a(i,k);  b(i,k) = s;  end do
//            do i;  s = c(i,k);  ...                         end do;  end do
//
// The pass finds the condition on the scalar arguments under which such a value is observed, and
// makes the program
//
//     if (mode /= 1) then;  call fallback(...);  else;  the same loops;  end if
//
// It removes nothing itself: under the ELSE, the normal form proves the value dead.
#include "ir/analysis/Demand.h"
#include "ir/dialect/Fallback.h"
#include "transforms/support/Apply.h"
#include "transforms/support/Motion.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
namespace graupel::sdf {
#define GEN_PASS_DEF_VERSIONPASS
#include "transforms/Passes.h.inc"

using Function = Predicates::Function;
using Test = Predicates::Test;

/// A condition whose diagram has more paths than this is left alone.
static constexpr unsigned kMostPaths = 256;

namespace {
struct Factor {
  Test test;
  bool holds;
};
/// A condition is a list of cases, and holds if all factors of one of them do.
using Case = SmallVector<Factor, 2>;
} // namespace

/// Whether the loop runs along the first dimension of an argument or of a field.
static bool isAlongColumns(Loop loop) {
  return llvm::any_of(getAccesses(*loop), [&](const Access &access) {
    return access.indices && !access.indices->empty() &&
           (access.indices->size() > 1 || isa<BlockArgument>(access.container)) &&
           Linear::of(access.indices->front()).coefficient(loop.index()) != 0;
  });
}

/// Whether the next value is computed from the last, as that of a sum, a maximum or a flag is.
static bool isRecurrence(Loop loop, unsigned position) {
  // Each value, and whether the next one is computed from it, and not just a copy.
  llvm::SetVector<std::pair<Value, unsigned>> reached;
  reached.insert({loop.yielded()[position], 0});
  for (size_t next = 0; next < reached.size(); ++next) {
    auto [value, isComputed] = reached[next];
    if (!loop.defines(value) || value == loop.carried()[position])
      continue;
    SmallVector<Value, 2> copied = getCopied(value);
    for (Value source : getSources(value))
      reached.insert({source, isComputed || !llvm::is_contained(copied, source)});
    if (std::optional<Choice> choice = matchChoice(value))
      reached.insert({choice->condition, 1});
  }
  return reached.contains({loop.carried()[position], 1});
}

static std::string describeReal(Value value) {
  FloatAttr number;
  if (!matchPattern(value, m_Constant(&number)))
    return getName(value).str();
  SmallString<24> text;
  number.getValue().toString(text, /*FormatPrecision=*/6);
  return text.str().str();
}

static std::string describe(const Factor &factor) {
  const Test &test = factor.test;
  std::string text;
  if (test.kind == Test::NotPositive) {
    for (auto [value, multiple] : test.sum.terms) {
      text += text.empty() ? "" : multiple < 0 ? " - " : " + ";
      text += (std::abs(multiple) == 1 ? "" : std::to_string(std::abs(multiple)) + "*") +
              getName(value).str();
    }
    return text + (factor.holds ? " <= " : " > ") + std::to_string(-test.sum.constant);
  }
  if (test.kind == Test::Flag)
    text = getName(test.left);
  else if (test.kind == Test::IsNan)
    text = "isnan(" + describeReal(test.left) + ")";
  else
    text = describeReal(test.left) + (test.kind == Test::Less ? " < " : " <= ") +
           describeReal(test.right);
  return factor.holds ? text : ".not. " + text;
}

static std::string describe(ArrayRef<Case> cases) {
  auto describeCase = [](const Case &factors) {
    return llvm::join(llvm::map_range(factors, [](const Factor &one) { return describe(one); }),
                      " .and. ");
  };
  return llvm::join(llvm::map_range(cases, describeCase), " .or. ");
}

static Value buildTest(ImplicitLocOpBuilder &b, const Test &test) {
  using Predicate = arith::CmpFPredicate;
  auto get = [&](Value value) -> Value {
    return value.getDefiningOp() ? b.clone(*value.getDefiningOp())->getResult(0) : value;
  };
  if (test.kind == Test::Flag)
    return get(test.left);
  if (test.kind == Test::NotPositive) {
    Value sum = (test.sum - test.sum.constant).build(b, b.getLoc());
    return arith::CmpIOp::create(b, arith::CmpIPredicate::sle, sum,
                                 arith::ConstantIndexOp::create(b, -test.sum.constant));
  }
  Value left = get(test.left);
  if (test.kind == Test::IsNan)
    return arith::CmpFOp::create(b, Predicate::UNO, left, left);
  return arith::CmpFOp::create(b, test.kind == Test::Less ? Predicate::OLT : Predicate::OLE, left,
                               get(test.right));
}

static Value buildCondition(ImplicitLocOpBuilder &b, ArrayRef<Case> cases) {
  Value yes = arith::ConstantOp::create(b, b.getBoolAttr(true));
  Value any = arith::ConstantOp::create(b, b.getBoolAttr(false));
  for (const Case &factors : cases) {
    Value all = yes;
    for (const Factor &factor : factors) {
      Value test = buildTest(b, factor.test);
      all = b.createOrFold<arith::AndIOp>(
          all, factor.holds ? test : b.createOrFold<arith::XOrIOp>(test, yes));
    }
    any = b.createOrFold<arith::OrIOp>(any, all);
  }
  return any;
}

namespace {
/// Finds the condition for the fallback.
class Search {
public:
  explicit Search(ProgramOp program)
      : program(program), demand(program), predicates(demand.predicates) {
    for (Loop loop : getLoops(program))
      for (Value bound : loop->getOperands().take_front(3 * size_t{loop.rank()}))
        sizes.insert_range(llvm::make_first_range(predicates.numbers.linearize(bound).terms));
  }

  /// Empty if there is nothing to gain.
  SmallVector<Case> run() {
    Function slow = Predicates::kFalse;
    SmallVector<Case> cases;
    SmallVector<Loop> gained;
    llvm::StringSet<> reported;
    for (Loop loop : getLoops(program)) {
      if (loop->getNumResults() == 0 || !isAlongColumns(loop) ||
          llvm::any_of(getEnclosingLoops(*loop), isAlongColumns) || isOffTheGrid(loop))
        continue;
      // The fallback is hardly slower than such a loop would be, so it may be all that the switch
      // is for.
      bool isMain = isMostOfTheWork(loop);
      for (unsigned position : llvm::seq(loop->getNumResults())) {
        Function observed = getSwitches(predicates.either(demand.of(loop.carried()[position]),
                                                          demand.of(loop->getResult(position))));
        Function wider = predicates.either(slow, observed);
        auto isSkipped = [&](Loop other) {
          return predicates.implies(predicates.path(other.body()), wider);
        };
        if (observed == Predicates::kFalse || isSkipped(loop) || llvm::any_of(gained, isSkipped) ||
            !isTemporary(loop, position, isMain ? Predicates::kTrue : predicates.negate(wider)))
          continue;
        SmallVector<Case> all = findCases(wider);
        if (all.empty())
          continue;
        slow = wider;
        cases = all;
        gained.push_back(loop);
        if (StringRef name = getName(loop.carried()[position]); reported.insert(name).second)
          emitRemark(loop->getLoc())
              << "'" << name << "' passes from one column to another only if "
              << describe(findCases(observed))
              << "; in that case the whole program runs in the source's order, on one thread";
      }
    }
    return cases;
  }

private:
  /// What `f` implies for the scalar arguments other than sizes.
  Function getSwitches(Function f) {
    auto isSwitch = [&](Value value) {
      return matchPattern(value, m_Constant()) ||
             (llvm::is_contained(program.getArguments(), value) && !sizes.contains(value));
    };
    return predicates.substitute(f, [&](unsigned variable) -> std::optional<Function> {
      std::optional<Test> test = predicates.getTest(variable);
      if (test && llvm::all_of(test->getValues(), isSwitch))
        return predicates.getVariable(variable);
      return std::nullopt;
    });
  }

  /// Whether the loop sets the variable, given `premise`, and does not mean to hand it on. An
  /// integer or a logical that has a starting value is a status, which is handed on.
  bool isTemporary(Loop loop, unsigned position, Function premise) {
    Value carried = loop.carried()[position];
    return (isa<FloatType>(carried.getType()) || demand.mayBeUndefined(carried) ||
            carried.use_empty()) &&
           !isRecurrence(loop, position) &&
           llvm::any_of(demand.findOrigins(carried, *loop, premise),
                        [&](Value origin) { return origin != loop.initial()[position]; });
  }

  Function getFunction(ArrayRef<Factor> factors) {
    Function all = Predicates::kTrue;
    for (const Factor &factor : factors) {
      Function test = predicates.of(factor.test);
      all = predicates.both(all, factor.holds ? test : predicates.negate(test));
    }
    return all;
  }

  /// The paths through the diagram of `f`, without the factors and cases that others imply. Empty
  /// if there are too many.
  SmallVector<Case> findCases(Function f) {
    SmallVector<Case> cases;
    Function covered = Predicates::kFalse;
    SmallVector<std::pair<Function, Case>> pending = {{f, {}}};
    for (unsigned steps = 0; !pending.empty(); ++steps) {
      auto [rest, factors] = pending.pop_back_val();
      if (rest == Predicates::kFalse || predicates.implies(getFunction(factors), covered))
        continue;
      if (rest != Predicates::kTrue) {
        Predicates::Node node = predicates.getNode(rest);
        std::optional<Test> test = predicates.getTest(node.variable);
        if (!test || steps > kMostPaths)
          return {};
        for (bool holds : {false, true})
          pending.emplace_back(holds ? node.ifTrue : node.ifFalse, factors)
              .second.push_back({*test, holds});
        continue;
      }
      for (size_t position = factors.size(); position-- > 0;) {
        Case fewer = factors;
        fewer.erase(fewer.begin() + position);
        if (predicates.implies(getFunction(fewer), f))
          factors = fewer;
      }
      covered = predicates.either(covered, getFunction(factors));
      cases.push_back(factors);
    }
    return cases;
  }

  ProgramOp program;
  Demand demand;
  Predicates &predicates;
  DenseSet<Value> sizes;
};
} // namespace

/// The operations that describe the arguments, and those that they need.
static llvm::SetVector<Operation *> getDeclarations(ProgramOp program) {
  llvm::SetVector<Operation *> declarations;
  for (Operation &op : *program.getBody())
    if (isa<ShapeOp, ExpectOp>(op))
      declarations.insert(&op);
  for (size_t next = 0; next < declarations.size(); ++next)
    for (Value operand : declarations[next]->getOperands())
      if (Operation *definition = operand.getDefiningOp())
        declarations.insert(definition);
  return declarations;
}

static void addFallback(ModuleOp module, ProgramOp program, ArrayRef<Case> cases) {
  auto b = ImplicitLocOpBuilder::atBlockEnd(program.getLoc(), module.getBody());
  StringAttr text = b.getStringAttr(describe(cases));
  auto fallback =
      func::FuncOp::create(b.getLoc(), (program.getSymName() + "_in_order").str(),
                           program.getFunctionType(), NamedAttribute(kFallbackAttr, text));
  fallback.setPrivate();
  SymbolTable(module).insert(fallback);

  // The copy joins its function last, so that it is not normalised again.
  Region copy;
  IRMapping copies;
  program.getRegion().cloneInto(&copy, copies);
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(copy.front())))
    if (isa<ShapeOp, ExpectOp>(op) || isOpTriviallyDead(&op))
      op.erase();
  b.setInsertionPointToEnd(&copy.front());
  func::ReturnOp::create(b);

  llvm::SetVector<Operation *> declarations = getDeclarations(program);
  SmallVector<Operation *> work;
  for (Operation &op : *program.getBody())
    if (!declarations.contains(&op))
      work.push_back(&op);
  b.setInsertionPointToEnd(program.getBody());
  auto branch = scf::IfOp::create(b, buildCondition(b, cases), /*withElseRegion=*/true);
  for (Operation *op : work)
    op->moveBefore(branch.elseYield());
  b.setInsertionPoint(branch.thenYield());
  func::CallOp::create(b, fallback, program.getArguments())->setAttr(kFallbackAttr, text);
  normalize(module);
  fallback.getBody().takeBody(copy);
}

namespace {
struct Version : impl::VersionPassBase<Version> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    FailureOr<ProgramOp> program = getProgram(module);
    if (failed(program))
      return signalPassFailure();
    if (!llvm::all_of(module.getOps<func::FuncOp>(), isFallback))
      return finishPass(module, /*changed=*/false, getArgument(), "inline first");
    if (!program->getOps<ReplyOp>().empty())
      return finishPass(module, /*changed=*/false, getArgument(),
                        "the entry returns a text that is known only at run time");
    // What the normal form can remove needs no fallback.
    if (dropUnobservedCarries(module))
      normalize(module);
    SmallVector<Case> cases = Search(*program).run();
    if (cases.empty())
      return finishPass(module, /*changed=*/false, getArgument(),
                        "no scalar passes between columns only under a switch");
    addFallback(module, *program, cases);
  }
};
} // namespace

} // namespace graupel::sdf
