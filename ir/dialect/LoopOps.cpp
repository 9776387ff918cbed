// sdf.map and sdf.scan: their syntax, verifiers and canonical form.
#include "ir/dialect/Ops.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace graupel::sdf;

namespace {
/// `%index = %lower to %upper step %step`, as parsed.
struct ParsedRange {
  OpAsmParser::Argument index;
  Value lower, upper, step;
};
} // namespace

static ParseResult parseIndexOperand(OpAsmParser &parser, Value &value) {
  OpAsmParser::UnresolvedOperand operand;
  SmallVector<Value, 1> resolved;
  if (parser.parseOperand(operand) ||
      parser.resolveOperand(operand, parser.getBuilder().getIndexType(), resolved))
    return failure();
  value = resolved.front();
  return success();
}

static ParseResult parseRange(OpAsmParser &parser, ParsedRange &range) {
  range.index.type = parser.getBuilder().getIndexType();
  return failure(parser.parseArgument(range.index) || parser.parseEqual() ||
                 parseIndexOperand(parser, range.lower) || parser.parseKeyword("to") ||
                 parseIndexOperand(parser, range.upper) || parser.parseKeyword("step") ||
                 parseIndexOperand(parser, range.step));
}

static void printRange(OpAsmPrinter &printer, BlockArgument index, Value lower, Value upper,
                       Value step) {
  printer.printRegionArgument(index, {}, /*omitType=*/true);
  printer << " = " << lower << " to " << upper << " step " << step;
}

static ParseResult parseLabel(OpAsmParser &parser, OperationState &state) {
  StringAttr label;
  return parser.parseAttribute(label, parser.getBuilder().getNoneType(), "label", state.attributes);
}

static ParseResult parseBody(OpAsmParser &parser, OperationState &state,
                             ArrayRef<OpAsmParser::Argument> arguments) {
  Region *body = state.addRegion();
  if (parser.parseRegion(*body, arguments))
    return failure();
  ScanOp::ensureTerminator(*body, parser.getBuilder(), state.location);
  return parser.parseOptionalAttrDict(state.attributes);
}

static void printBody(OpAsmPrinter &printer, Operation *loop) {
  printer << ' ';
  printer.printRegion(loop->getRegion(0), /*printEntryBlockArgs=*/false,
                      /*printBlockTerminators=*/loop->getNumResults() != 0);
  printer.printOptionalAttrDict(loop->getAttrs(), {"label"});
}

static LogicalResult verifyLoop(Operation *loop, ValueRange steps) {
  Block &body = loop->getRegion(0).front();
  SmallVector<Type> expected(steps.size(), IndexType::get(loop->getContext()));
  llvm::append_range(expected, loop->getResultTypes());
  if (TypeRange(expected) != body.getArgumentTypes())
    return loop->emitOpError("needs one block argument for each index and each carried value");
  if (body.getTerminator()->getOperandTypes() != loop->getResultTypes())
    return loop->emitOpError("must yield exactly the values that it carries");
  if (llvm::any_of(steps, [](Value step) { return isConstantIntValue(step, 0); }))
    return loop->emitOpError("has a step of 0");
  return success();
}

//===----------------------------------------------------------------------===//
// sdf.map
//===----------------------------------------------------------------------===//

void MapOp::build(OpBuilder &builder, OperationState &state, StringRef label, ValueRange lowers,
                  ValueRange uppers, ValueRange steps) {
  state.getOrAddProperties<Properties>().label = builder.getStringAttr(label);
  state.addOperands(lowers);
  state.addOperands(uppers);
  state.addOperands(steps);
  Region *region = state.addRegion();
  Block &body = region->emplaceBlock();
  for (Value lower : lowers)
    body.addArgument(lower.getType(), state.location);
  ensureTerminator(*region, builder, state.location);
}

ParseResult MapOp::parse(OpAsmParser &parser, OperationState &state) {
  SmallVector<ParsedRange> ranges;
  if (parseLabel(parser, state) ||
      parser.parseCommaSeparatedList([&] { return parseRange(parser, ranges.emplace_back()); }))
    return failure();
  for (Value ParsedRange::*part : {&ParsedRange::lower, &ParsedRange::upper, &ParsedRange::step})
    for (const ParsedRange &range : ranges)
      state.addOperands(range.*part);
  return parseBody(parser, state,
                   llvm::map_to_vector(ranges, [](const ParsedRange &r) { return r.index; }));
}

void MapOp::print(OpAsmPrinter &printer) {
  printer << ' ' << getLabelAttr() << ' ';
  llvm::interleaveComma(llvm::seq(getRank()), printer, [&](unsigned d) {
    printRange(printer, getIndices()[d], getLowers()[d], getUppers()[d], getSteps()[d]);
  });
  printBody(printer, *this);
}

LogicalResult MapOp::verifyRegions() {
  if (getNumOperands() == 0 || getNumOperands() % 3 != 0)
    return emitOpError("needs two bounds and a step for each of one or more indices");
  if (getVector() && !llvm::isPowerOf2_64(*getVector()))
    return emitOpError("needs a vector width that is a power of two");
  return verifyLoop(*this, getSteps());
}

SmallVector<Region *> MapOp::getLoopRegions() { return {&getRegion()}; }

std::optional<SmallVector<Value>> MapOp::getLoopInductionVars() {
  return SmallVector<Value>(getIndices());
}

void MapOp::getSuccessorRegions(RegionBranchPoint point,
                                SmallVectorImpl<RegionSuccessor> &regions) {
  regions.emplace_back(&getRegion());
  regions.emplace_back(*this, getOperation()->getResults());
}

//===----------------------------------------------------------------------===//
// sdf.scan
//===----------------------------------------------------------------------===//

/// A scan that carries values is left without its yield, for the caller to add.
void ScanOp::build(OpBuilder &builder, OperationState &state, StringRef label, Value lower,
                   Value upper, Value step, ValueRange inits) {
  state.getOrAddProperties<Properties>().label = builder.getStringAttr(label);
  state.addOperands({lower, upper, step});
  state.addOperands(inits);
  state.addTypes(inits.getTypes());
  Region *region = state.addRegion();
  Block &body = region->emplaceBlock();
  body.addArgument(lower.getType(), state.location);
  for (Value init : inits)
    body.addArgument(init.getType(), state.location);
  if (inits.empty())
    ensureTerminator(*region, builder, state.location);
}

ParseResult ScanOp::parse(OpAsmParser &parser, OperationState &state) {
  ParsedRange range;
  if (parseLabel(parser, state) || parseRange(parser, range))
    return failure();
  state.addOperands({range.lower, range.upper, range.step});
  SmallVector<OpAsmParser::Argument> arguments = {range.index};
  if (succeeded(parser.parseOptionalKeyword("carry"))) {
    SmallVector<OpAsmParser::UnresolvedOperand> inits;
    SMLoc loc = parser.getCurrentLocation();
    if (parser.parseAssignmentList(arguments, inits) || parser.parseArrowTypeList(state.types) ||
        parser.resolveOperands(inits, state.types, loc, state.operands))
      return failure();
    for (auto [argument, type] : llvm::zip(llvm::drop_begin(arguments), state.types))
      argument.type = type;
  }
  return parseBody(parser, state, arguments);
}

void ScanOp::print(OpAsmPrinter &printer) {
  printer << ' ' << getLabelAttr() << ' ';
  printRange(printer, getIndex(), getLower(), getUpper(), getStep());
  if (!getInits().empty()) {
    printer << " carry(";
    llvm::interleaveComma(llvm::zip(getCarried(), getInits()), printer, [&](auto pair) {
      printer.printRegionArgument(std::get<0>(pair), {}, /*omitType=*/true);
      printer << " = " << std::get<1>(pair);
    });
    printer << ") -> (" << getResultTypes() << ')';
  }
  printBody(printer, *this);
}

LogicalResult ScanOp::verifyRegions() {
  if (getInits().getTypes() != getResultTypes())
    return emitOpError("must return exactly the values that it carries");
  if (!llvm::all_of(getResultTypes(), [](Type type) { return type.isIntOrIndexOrFloat(); }))
    return emitOpError("can carry only scalars");
  return verifyLoop(*this, getStep());
}

SmallVector<Region *> ScanOp::getLoopRegions() { return {&getRegion()}; }

std::optional<SmallVector<Value>> ScanOp::getLoopInductionVars() {
  return SmallVector<Value>{getIndex()};
}

MutableArrayRef<OpOperand> ScanOp::getInitsMutable() { return getInitialMutable(); }

Block::BlockArgListType ScanOp::getRegionIterArgs() { return getCarried(); }

std::optional<MutableArrayRef<OpOperand>> ScanOp::getYieldedValuesMutable() {
  return getYield()->getOpOperands();
}

std::optional<ResultRange> ScanOp::getLoopResults() { return getResults(); }

OperandRange ScanOp::getEntrySuccessorOperands(RegionSuccessor successor) { return getInitial(); }

void ScanOp::getSuccessorRegions(RegionBranchPoint point,
                                 SmallVectorImpl<RegionSuccessor> &regions) {
  regions.emplace_back(&getRegion(), getCarried());
  regions.emplace_back(*this, getResults());
}

/// Drops the carried values that never change, and those that nothing uses.
LogicalResult ScanOp::canonicalize(ScanOp op, PatternRewriter &rewriter) {
  llvm::BitVector dropped(op.getNumResults());
  for (auto [position, carried] : llvm::enumerate(op.getCarried())) {
    Value init = op.getInits()[position];
    Value next = op.getYield()->getOperand(position);
    if (next == carried || next == init) {
      rewriter.replaceAllUsesWith(carried, init);
      rewriter.replaceAllUsesWith(op.getResult(position), init);
    }
    dropped[position] = carried.use_empty() && op.getResult(position).use_empty();
  }
  if (dropped.none())
    return failure();
  rewriter.modifyOpInPlace(op.getYield(), [&] { op.getYield()->eraseOperands(dropped); });
  rewriter.modifyOpInPlace(op, [&] {
    for (int position = dropped.find_last(); position >= 0;
         position = dropped.find_prev(position)) {
      op.getBody()->eraseArgument(position + 1);
      op.getInitialMutable().erase(position);
    }
  });
  rewriter.eraseOpResults(op, dropped);
  return success();
}
