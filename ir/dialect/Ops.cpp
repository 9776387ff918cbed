// Verifiers, effects and folds of the operations on containers and values.
#include "ir/dialect/Ops.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace graupel::sdf;

#define GET_OP_CLASSES
#include "ir/Ops.cpp.inc"

static LogicalResult verifyRank(Operation *op, Value container, size_t count) {
  unsigned rank = getArrayType(container).getRank();
  if (count != rank)
    return op->emitOpError() << "has " << count << " subscripts for a container of rank " << rank;
  return success();
}

static LogicalResult verifyWritable(Operation *op, Value container) {
  bool readOnly = container.getDefiningOp<TableOp>() != nullptr;
  if (auto argument = dyn_cast<BlockArgument>(container))
    if (auto program = dyn_cast<ProgramOp>(argument.getOwner()->getParentOp()))
      readOnly = program.getIntent(argument.getArgNumber()) == Intent::In;
  if (readOnly)
    return op->emitOpError() << "writes '" << getName(container) << "', which is read-only";
  return success();
}

/// For the operations that describe an argument before the program runs.
static LogicalResult verifyDeclaration(Operation *op) {
  if (!isa<BlockArgument>(op->getOperand(0)))
    return op->emitOpError("must refer to an argument of the program");
  if (!llvm::all_of(op->getOperands(), isKnownAtEntry))
    return op->emitOpError("may depend only on scalar arguments and extents");
  return success();
}

void TransientOp::getAsmResultNames(OpAsmSetValueNameFn setName) { setName(*this, getName()); }

LogicalResult TransientOp::verify() {
  size_t dynamic = llvm::count(getType().getShape(), ShapedType::kDynamic);
  if (dynamic != getExtents().size())
    return emitOpError() << "has " << getExtents().size() << " extents, and its type needs "
                         << dynamic;
  return success();
}

/// A transient that nothing reads goes, with its writes.
LogicalResult TransientOp::canonicalize(TransientOp op, PatternRewriter &rewriter) {
  if (!llvm::all_of(op->getUsers(), llvm::IsaPred<WriteOp>))
    return failure();
  for (Operation *write : llvm::make_early_inc_range(op->getUsers()))
    rewriter.eraseOp(write);
  rewriter.eraseOp(op);
  return success();
}

void TableOp::getAsmResultNames(OpAsmSetValueNameFn setName) { setName(*this, getName()); }

LogicalResult TableOp::verify() {
  ArrayRef<int64_t> shape = getType().getShape();
  auto values = dyn_cast<DenseElementsAttr>(getValues());
  if (!values || ShapedType::isDynamicShape(shape) || values.getType().getRank() != 1 ||
      values.getElementType() != getType().getElementType() ||
      values.getNumElements() != ShapedType::getNumElements(shape))
    return emitOpError("needs a flat, dense list with one value for each element");
  return success();
}

LogicalResult ExtentOp::verify() {
  if (getDimension() >= getContainer().getType().getRank())
    return emitOpError() << "asks for dimension " << getDimension() << " of a container of rank "
                         << getContainer().getType().getRank();
  return success();
}

LogicalResult ExtentOp::canonicalize(ExtentOp op, PatternRewriter &rewriter) {
  ArrayRef<int64_t> shape = op.getContainer().getType().getShape();
  unsigned dimension = op.getDimension();
  if (ShapedType::isStatic(shape[dimension])) {
    rewriter.replaceOpWithNewOp<arith::ConstantIndexOp>(op, shape[dimension]);
    return success();
  }
  auto transient = op.getContainer().getDefiningOp<TransientOp>();
  if (!transient)
    return failure();
  Value extent =
      transient.getExtents()[llvm::count(shape.take_front(dimension), ShapedType::kDynamic)];
  Value zero = arith::ConstantIndexOp::create(rewriter, op.getLoc(), 0);
  rewriter.replaceOpWithNewOp<arith::MaxSIOp>(op, extent, zero);
  return success();
}

LogicalResult ShapeOp::verify() {
  return success(succeeded(verifyRank(*this, getContainer(), getExtents().size())) &&
                 succeeded(verifyDeclaration(*this)));
}

LogicalResult ExpectOp::verify() {
  return success(succeeded(verifyRank(*this, getContainer(), getFirst().size())) &&
                 succeeded(verifyRank(*this, getContainer(), getLast().size())) &&
                 succeeded(verifyDeclaration(*this)));
}

LogicalResult ReadOp::verify() { return verifyRank(*this, getContainer(), getIndices().size()); }

OpFoldResult ReadOp::fold(FoldAdaptor adaptor) {
  auto table = getContainer().getDefiningOp<TableOp>();
  if (!table)
    return {};
  int64_t offset = 0;
  int64_t stride = 1;
  for (auto [index, extent] : llvm::zip(adaptor.getIndices(), table.getType().getShape())) {
    auto constant = dyn_cast_if_present<IntegerAttr>(index);
    if (!constant || constant.getInt() < 1 || constant.getInt() > extent)
      return {};
    offset += (constant.getInt() - 1) * stride;
    stride *= extent;
  }
  return table.getValues().getValues<Attribute>()[offset];
}

LogicalResult WriteOp::verify() {
  return success(succeeded(verifyRank(*this, getContainer(), getIndices().size())) &&
                 succeeded(verifyWritable(*this, getContainer())));
}

void WriteOp::getEffects(SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  if (getReduction())
    effects.emplace_back(MemoryEffects::Read::get(), &getContainerMutable());
  effects.emplace_back(MemoryEffects::Write::get(), &getContainerMutable());
}

LogicalResult AppendOp::verify() {
  ArrayType list = getList().getType();
  ArrayType count = getCount().getType();
  if (list.getRank() != 1 || !list.getElementType().isInteger(32) || count.getRank() != 0 ||
      !count.getElementType().isIndex())
    return emitOpError("needs a list of i32 with rank 1, and a count of type <index>");
  return verifyWritable(*this, getList());
}

void GuardOp::getAsmResultNames(OpAsmSetValueNameFn setName) { setName(*this, getName()); }

LogicalResult GuardOp::verify() {
  if (getName().empty() ||
      !llvm::all_of(getName(), [](char c) { return llvm::isAlnum(c) || c == '_'; }))
    return emitOpError("needs a name made of letters, digits and underscores");
  return success();
}

static LogicalResult verifyReported(Operation *op) {
  if (op->getNumOperands() > kMostReported)
    return op->emitOpError("takes at most ") << kMostReported << " operands";
  return success();
}

LogicalResult FailOp::verify() {
  if (getNumIndices() > getValues().size())
    return emitOpError("needs an operand for each of its indices");
  return verifyReported(*this);
}

LogicalResult ReplyOp::verify() { return verifyReported(*this); }
