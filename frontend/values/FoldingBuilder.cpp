#include "frontend/values/FoldingBuilder.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

/// How far expressions are looked into; deeper ones count as opaque.
static constexpr unsigned kMaxDepth = 10;

std::optional<int64_t> frontend::getConstant(Value value) {
  APInt number;
  if (!matchPattern(value, m_ConstantInt(&number)) || number.getBitWidth() > 64)
    return std::nullopt;
  return number.getBitWidth() == 1 ? number.getBoolValue() : number.getSExtValue();
}

namespace {
/// A sum of multiples of values. It wraps, as the arithmetic that it stands for does.
struct Sum {
  llvm::SmallMapVector<Value, uint64_t, 4> terms;
  uint64_t offset = 0;

  void add(Value value, uint64_t factor, unsigned depth = 0) {
    if (std::optional<int64_t> number = getConstant(value)) {
      offset += factor * *number;
      return;
    }
    Operation *op = depth < kMaxDepth ? value.getDefiningOp() : nullptr;
    if (isa_and_nonnull<arith::AddIOp, arith::SubIOp>(op)) {
      add(op->getOperand(0), factor, depth + 1);
      add(op->getOperand(1), isa<arith::AddIOp>(op) ? factor : -factor, depth + 1);
      return;
    }
    std::optional<int64_t> scale =
        isa_and_nonnull<arith::MulIOp>(op) ? getConstant(op->getOperand(1)) : std::nullopt;
    if (scale) {
      add(op->getOperand(0), factor * *scale, depth + 1);
      return;
    }
    terms[value] += factor;
    if (terms[value] == 0)
      terms.erase(value);
  }
};
} // namespace

std::optional<int64_t> frontend::getDifference(Value left, Value right) {
  Sum sum;
  sum.add(left, 1);
  sum.add(right, -1);
  return sum.terms.empty() ? std::optional<int64_t>(sum.offset) : std::nullopt;
}

Value frontend::unclamped(Value extent) {
  auto maximum = extent.getDefiningOp<arith::MaxSIOp>();
  return maximum && getConstant(maximum.getRhs()) == 0 ? maximum.getLhs() : extent;
}

void frontend::nameValue(Value value, StringRef name) {
  Operation *op = value.getDefiningOp();
  if (name.empty() || isa<NameLoc>(value.getLoc()) ||
      (op && (op->getNumResults() != 1 || op->hasTrait<OpTrait::ConstantLike>())))
    return;
  value.setLoc(NameLoc::get(StringAttr::get(value.getContext(), name), value.getLoc()));
}

Location frontend::shorten(Location loc) {
  auto place = loc->findInstanceOf<FileLineColLoc>();
  if (!place)
    return UnknownLoc::get(loc.getContext());
  return FileLineColLoc::get(loc.getContext(), llvm::sys::path::filename(place.getFilename()),
                             place.getLine(), place.getColumn());
}

bool frontend::isDefinedIn(Value value, Operation *op) {
  return op->isAncestor(value.getParentBlock()->getParentOp());
}

bool frontend::areEquivalent(Value left, Value right) {
  Operation *one = left.getDefiningOp();
  Operation *other = right.getDefiningOp();
  if (left == right || !one || !other)
    return left == right;
  return isPure(one) && one->getNumRegions() == 0 && one->getNumResults() == 1 &&
         OperationEquivalence::isEquivalentTo(
             one, other, [](Value a, Value b) { return success(areEquivalent(a, b)); }, nullptr,
             OperationEquivalence::IgnoreLocations);
}

/// Lists the operations in `op` that compute `value`, each after its operands.
static bool collectInvariant(Value value, Operation *op, SetVector<Operation *> &slice) {
  Operation *source = value.getDefiningOp();
  if (!isDefinedIn(value, op) || slice.contains(source))
    return true;
  if (auto read = dyn_cast_if_present<sdf::ReadOp>(source)) {
    if (!read.getIndices().empty() || isDefinedIn(read.getContainer(), op) ||
        llvm::any_of(read.getContainer().getUsers(), [&](Operation *user) {
          return !isa<sdf::ReadOp>(user) && op->isAncestor(user);
        }))
      return false;
  } else if (!source || source->getNumRegions() != 0 ||
             !(isPure(source) || isa<sdf::TransientOp>(source))) {
    return false;
  }
  return llvm::all_of(source->getOperands(),
                      [&](Value in) { return collectInvariant(in, op, slice); }) &&
         slice.insert(source);
}

LogicalResult frontend::hoist(Value value, Operation *op, Operation *before) {
  SetVector<Operation *> slice;
  if (!collectInvariant(value, op, slice))
    return failure();
  for (Operation *moved : slice)
    moved->moveBefore(before);
  return success();
}

FoldingBuilder::FoldingBuilder(Block *body, Location location)
    : OpBuilder(location.getContext()), loc(shorten(location)), here(location) {
  setInsertionPointToEnd(body);
  anchor = ub::PoisonOp::create(*this, loc, getIndexType());
}

void FoldingBuilder::moveTo(Location statement) {
  if (auto line = statement->findInstanceOf<FileLineColLoc>(); line && here != Location(line)) {
    here = line;
    loc = shorten(line);
  }
}

Value FoldingBuilder::constant(TypedAttr value) {
  Value &pooled = constants[value];
  if (!pooled) {
    OpBuilder prologue(anchor);
    pooled = arith::ConstantOp::create(prologue, loc, value);
  }
  return pooled;
}

Value FoldingBuilder::number(Type type, int64_t value) {
  if (isa<FloatType>(type))
    return constant(getFloatAttr(type, static_cast<double>(value)));
  return constant(getIntegerAttr(type, value));
}

Value FoldingBuilder::poison(Type type) { return ub::PoisonOp::create(*this, loc, type); }

Value FoldingBuilder::table(StringRef name, DenseElementsAttr values, ArrayRef<int64_t> shape) {
  OpBuilder prologue(anchor);
  auto type = sdf::ArrayType::get(getContext(), shape, values.getElementType());
  return sdf::TableOp::create(prologue, loc, type, name, values);
}

Value FoldingBuilder::transient(StringRef name, Type element, ValueRange extents) {
  SmallVector<int64_t> shape;
  Values dynamic;
  for (Value extent : extents) {
    std::optional<int64_t> size = getConstant(extent);
    shape.push_back(size && *size > 0 ? *size : ShapedType::kDynamic);
    if (ShapedType::isDynamic(shape.back()))
      dynamic.push_back(unclamped(extent));
  }
  auto type = sdf::ArrayType::get(getContext(), shape, element);
  return sdf::TransientOp::create(*this, loc, type, name, dynamic);
}

/// Operations are only appended, so one in an enclosing block dominates the insertion point.
Value FoldingBuilder::findRepeat(Operation *op) {
  auto operands = op->getOperands();
  auto variable = llvm::find_if(operands, [](Value value) { return !getConstant(value); });
  if (variable == operands.end())
    return {};
  for (Operation *other : (*variable).getUsers())
    if (other != op && other->getName() == op->getName() &&
        other->getBlock()->findAncestorOpInBlock(*op) &&
        OperationEquivalence::isEquivalentTo(other, op, OperationEquivalence::exactValueMatch,
                                             nullptr, OperationEquivalence::IgnoreLocations))
      return other->getResult(0);
  return {};
}

Value FoldingBuilder::simplify(Operation *op) {
  Value result = op->getResult(0);
  // Arithmetic on reals is left as the source has it.
  if (isa<FloatType>(result.getType()) && !isa<arith::SelectOp, sdf::ReadOp>(op))
    return result;

  Value known;
  SmallVector<OpFoldResult> folded;
  if (succeeded(op->fold(folded)) && !folded.empty()) {
    known = dyn_cast<Value>(folded.front());
    if (auto value = dyn_cast_if_present<TypedAttr>(dyn_cast<Attribute>(folded.front())))
      known = constant(value);
  }
  if (!known && !isa<sdf::ReadOp>(op))
    known = findRepeat(op);
  if (!known || known == result)
    return result;
  op->erase();
  return known;
}

Value FoldingBuilder::combine(ArrayRef<std::pair<Value, int64_t>> scaled, int64_t offset) {
  Sum sum;
  sum.offset = offset;
  for (auto [value, factor] : scaled)
    sum.add(value, factor);
  SmallVector<std::pair<Value, uint64_t>, 4> terms;
  for (bool positive : {true, false})
    llvm::copy_if(sum.terms, std::back_inserter(terms),
                  [&](auto term) { return (int64_t(term.second) > 0) == positive; });

  Value result;
  for (auto [value, factor] : terms) {
    bool negative = int64_t(factor) < 0;
    Value term = pure<arith::MulIOp>(value, index(int64_t(negative ? -factor : factor)));
    if (negative)
      result =
          pure<arith::SubIOp>(result ? result : index(int64_t(std::exchange(sum.offset, 0))), term);
    else
      result = result ? pure<arith::AddIOp>(result, term) : term;
  }
  Value rest = index(int64_t(sum.offset));
  return result ? pure<arith::AddIOp>(result, rest) : rest;
}

Value FoldingBuilder::add(Value left, Value right) {
  if (isa<FloatType>(left.getType()))
    return pure<arith::AddFOp>(left, right);
  return left.getType().isIndex() ? combine({{left, 1}, {right, 1}}, 0)
                                  : pure<arith::AddIOp>(left, right);
}

Value FoldingBuilder::subtract(Value left, Value right) {
  if (isa<FloatType>(left.getType()))
    return pure<arith::SubFOp>(left, right);
  return left.getType().isIndex() ? combine({{left, 1}, {right, -1}}, 0)
                                  : pure<arith::SubIOp>(left, right);
}

Value FoldingBuilder::multiply(Value left, Value right) {
  if (isa<FloatType>(left.getType()))
    return pure<arith::MulFOp>(left, right);
  if (getConstant(left))
    std::swap(left, right);
  if (std::optional<int64_t> factor = getConstant(right); factor && left.getType().isIndex())
    return combine({{left, *factor}}, 0);
  return pure<arith::MulIOp>(left, right);
}

Value FoldingBuilder::advance(Value left, Value right) {
  return combine({{left, 1}, {right, 1}}, -1);
}

Value FoldingBuilder::place(Value left, Value right) {
  return combine({{left, 1}, {right, -1}}, 1);
}

Value FoldingBuilder::maximum(Value left, Value right) {
  if (isa<FloatType>(left.getType()))
    return pure<arith::MaxNumFOp>(left, right);
  if (std::optional<int64_t> difference = getDifference(left, right))
    return *difference >= 0 ? left : right;
  if (getConstant(right) == 0 && (left.getDefiningOp<sdf::ExtentOp>() || unclamped(left) != left))
    return left;
  return pure<arith::MaxSIOp>(left, right);
}

Value FoldingBuilder::minimum(Value left, Value right) {
  if (isa<FloatType>(left.getType()))
    return pure<arith::MinNumFOp>(left, right);
  return pure<arith::MinSIOp>(left, right);
}

Value FoldingBuilder::tripCount(Value first, Value last, Value step) {
  Value span = combine({{last, 1}, {first, -1}, {step, 1}}, 0);
  if (getConstant(step) == -1)
    return clamp(multiply(span, step));
  return clamp(pure<arith::DivSIOp>(span, step));
}

/// Whether `toIndex` can look through this operation.
static bool isExactInIndex(Operation *op) {
  return isa_and_nonnull<arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::DivSIOp,
                         arith::MinSIOp, arith::MaxSIOp, arith::ExtSIOp, arith::TruncIOp,
                         arith::IndexCastOp, arith::SelectOp>(op);
}

static bool stemsFromIndex(Value value, unsigned depth = 0) {
  Operation *op = value.getDefiningOp();
  return value.getType().isIndex() ||
         (depth < kMaxDepth && isExactInIndex(op) &&
          llvm::any_of(op->getOperands(), [&](Value in) { return stemsFromIndex(in, depth + 1); }));
}

Value FoldingBuilder::compare(arith::CmpIPredicate predicate, Value left, Value right) {
  // ALLOCATED and ASSOCIATED compare a condition, made into an address, with zero.
  if (auto choice = left.getDefiningOp<arith::SelectOp>();
      choice && predicate <= arith::CmpIPredicate::ne && getConstant(right) == 0 &&
      getConstant(choice.getTrueValue()) == 1 && getConstant(choice.getFalseValue()) == 0)
    return predicate == arith::CmpIPredicate::ne ? choice.getCondition()
                                                 : negate(choice.getCondition());
  if (predicate <= arith::CmpIPredicate::sge && (stemsFromIndex(left) || stemsFromIndex(right))) {
    left = convert(left, getIndexType());
    right = convert(right, getIndexType());
  }
  return pure<arith::CmpIOp>(predicate, left, right);
}

Value FoldingBuilder::negate(Value condition) {
  return pure<arith::XOrIOp>(condition, boolean(true));
}

Value FoldingBuilder::select(Value condition, Value ifTrue, Value ifFalse) {
  if (ifTrue.getType().isInteger(1) && getConstant(ifFalse) == 0)
    return pure<arith::AndIOp>(condition, ifTrue);
  if (ifTrue.getType().isInteger(1) && getConstant(ifTrue) == 0)
    return pure<arith::AndIOp>(negate(condition), ifFalse);
  return pure<arith::SelectOp>(condition, ifTrue, ifFalse);
}

Value FoldingBuilder::toIndex(Value value, unsigned depth) {
  if (value.getType().isIndex())
    return value;
  Operation *op = value.getDefiningOp();
  if (depth >= kMaxDepth || !isExactInIndex(op))
    return pure<arith::IndexCastOp>(getIndexType(), value);
  if (op->getNumOperands() == 1)
    return toIndex(op->getOperand(0), depth);

  Value left = toIndex(op->getOperand(op->getNumOperands() - 2), depth + 1);
  Value right = toIndex(op->getOperands().back(), depth + 1);
  Value result = llvm::TypeSwitch<Operation *, Value>(op)
                     .Case([&](arith::AddIOp) { return add(left, right); })
                     .Case([&](arith::SubIOp) { return subtract(left, right); })
                     .Case([&](arith::MulIOp) { return multiply(left, right); })
                     .Case([&](arith::MinSIOp) { return minimum(left, right); })
                     .Case([&](arith::MaxSIOp) { return maximum(left, right); })
                     .Case([&](arith::DivSIOp) { return pure<arith::DivSIOp>(left, right); })
                     .Default([&](auto) { return select(op->getOperand(0), left, right); });
  nameValue(result, sdf::getName(value));
  return result;
}

Value FoldingBuilder::convert(Value value, Type type) {
  Type from = value.getType();
  if (from == type)
    return value;
  if (from.isInteger(1))
    return select(value, number(type, 1), number(type, 0));
  if (isa<FloatType>(from) && isa<FloatType>(type))
    return from.getIntOrFloatBitWidth() < type.getIntOrFloatBitWidth()
               ? pure<arith::ExtFOp>(type, value)
               : pure<arith::TruncFOp>(type, value);
  if (isa<FloatType>(from))
    return convert(pure<arith::FPToSIOp>(type.isIndex() ? getI64Type() : type, value), type);
  if (isa<FloatType>(type))
    return pure<arith::SIToFPOp>(type, from.isIndex() ? convert(value, getI64Type()) : value);
  if (type.isInteger(1))
    return pure<arith::CmpIOp>(arith::CmpIPredicate::ne, value, number(from, 0));
  if (type.isIndex())
    return toIndex(value, 0);
  if (from.isIndex())
    return pure<arith::IndexCastOp>(type, value);
  return from.getIntOrFloatBitWidth() < type.getIntOrFloatBitWidth()
             ? pure<arith::ExtSIOp>(type, value)
             : pure<arith::TruncIOp>(type, value);
}

Operation *FoldingBuilder::mark() {
  Block *block = getInsertionBlock();
  return block->empty() ? nullptr : &block->back();
}

void FoldingBuilder::rollBack(Operation *last) {
  while (mark() != last) {
    assert(mark()->use_empty() && "what stays must not use what is rolled back");
    mark()->erase();
  }
}
