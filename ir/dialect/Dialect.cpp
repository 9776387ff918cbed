// The dialect, its type, and queries about a whole module.
#include "ir/dialect/Ops.h"
#include "ir/dialect/Provenance.h"

#include "ir/dialect/Fallback.h"

#include "mlir/Dialect/Func/Extensions/InlinerExtension.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/Transforms/InliningUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace graupel::sdf;

#include "ir/Dialect.cpp.inc"
#include "ir/Enums.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "ir/Types.cpp.inc"

namespace {
struct Inliner : DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;
  bool isLegalToInline(Operation *, Region *, bool, IRMapping &) const final { return true; }
  bool isLegalToInline(Region *, Region *, bool, IRMapping &) const final { return true; }
};
} // namespace

void SdfDialect::initialize() {
  addTypes<ArrayType>();
  addOperations<
#define GET_OP_LIST
#include "ir/Ops.cpp.inc"
      >();
  addInterfaces<Inliner>();
}

Operation *SdfDialect::materializeConstant(OpBuilder &builder, Attribute value, Type type,
                                           Location loc) {
  return arith::ConstantOp::materialize(builder, value, type, loc);
}

LogicalResult SdfDialect::verifyOperationAttribute(Operation *op, NamedAttribute attribute) {
  StringRef name = attribute.getName();
  auto text = dyn_cast<StringAttr>(attribute.getValue());
  if (name == kVersionAttr) {
    auto version = dyn_cast<IntegerAttr>(attribute.getValue());
    if (!version || !version.getType().isSignlessInteger(64) || version.getInt() < 1 ||
        version.getInt() > kFormatVersion)
      return emitError(op->getLoc())
             << "this file has format version " << attribute.getValue()
             << ", and this graupel reads versions up to " << kFormatVersion;
  }
  if (name == kMathAttr && (!text || (text != "fast" && text != "strict")))
    return emitError(op->getLoc()) << name << R"( must be "fast" or "strict")";
  if ((name == kScheduleAttr || name == kFallbackAttr || name == kManifestAttr) && !text)
    return emitError(op->getLoc()) << name << " must be a string";
  if (auto list = dyn_cast<ArrayAttr>(attribute.getValue());
      name == kSourcesAttr && (!list || !llvm::all_of(list, llvm::IsaPred<StringAttr>)))
    return emitError(op->getLoc()) << name << " must be an array of strings";
  return success();
}

Type ArrayType::parse(AsmParser &parser) {
  SmallVector<int64_t> shape;
  Type element;
  SMLoc loc = parser.getCurrentLocation();
  if (parser.parseLess() || parser.parseDimensionList(shape) || parser.parseType(element) ||
      parser.parseGreater())
    return {};
  return parser.getChecked<ArrayType>(loc, parser.getContext(), shape, element);
}

void ArrayType::print(AsmPrinter &printer) const {
  printer << '<';
  printer.printDimensionList(getShape());
  printer << (getShape().empty() ? "" : "x") << getElementType() << '>';
}

LogicalResult ArrayType::verify(function_ref<InFlightDiagnostic()> emitError,
                                ArrayRef<int64_t> shape, Type element) {
  bool isInteger = element.isSignlessInteger() &&
                   llvm::is_contained({1U, 8U, 16U, 32U, 64U}, element.getIntOrFloatBitWidth());
  if (!isInteger && !element.isIndex() && !element.isF32() && !element.isF64())
    return emitError() << "a container cannot hold " << element;
  if (shape.size() > 15)
    return emitError() << "a container has at most 15 dimensions";
  return success();
}

void graupel::sdf::registerDialects(DialectRegistry &registry) {
  registry.insert<SdfDialect, arith::ArithDialect, func::FuncDialect, math::MathDialect,
                  scf::SCFDialect, ub::UBDialect>();
  func::registerInlinerExtension(registry);
}

bool graupel::sdf::isFastMath(Operation *op) {
  auto module = isa<ModuleOp>(op) ? cast<ModuleOp>(op) : op->getParentOfType<ModuleOp>();
  auto mode = module ? module->getAttrOfType<StringAttr>(kMathAttr) : StringAttr();
  return mode && mode == "fast";
}

FailureOr<ProgramOp> graupel::sdf::getProgram(ModuleOp module) {
  auto programs = llvm::to_vector(module.getOps<ProgramOp>());
  if (programs.size() != 1)
    return emitError(module.getLoc()) << "expected one sdf.program, found " << programs.size();
  return programs.front();
}

StringRef graupel::sdf::getName(Value value) {
  if (auto transient = value.getDefiningOp<TransientOp>())
    return transient.getName();
  if (auto table = value.getDefiningOp<TableOp>())
    return table.getName();
  if (auto argument = dyn_cast<BlockArgument>(value))
    if (auto program = dyn_cast<ProgramOp>(argument.getOwner()->getParentOp()))
      return program.getArgumentName(argument.getArgNumber());
  if (auto named = dyn_cast<NameLoc>(value.getLoc()))
    return named.getName();
  return "";
}

bool graupel::sdf::isKnownAtEntry(Value value) {
  llvm::SetVector<Value> needed;
  needed.insert(value);
  for (unsigned next = 0; next < needed.size(); ++next) {
    Value current = needed[next];
    Operation *op = current.getDefiningOp();
    if (!op) {
      if (!isa<ProgramOp>(current.getParentBlock()->getParentOp()))
        return false;
      continue;
    }
    if (op->getNumRegions() != 0 || !isMemoryEffectFree(op))
      return false;
    needed.insert_range(op->getOperands());
  }
  return true;
}
