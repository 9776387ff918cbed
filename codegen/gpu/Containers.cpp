// Where containers lie on a device, and the operations that reach their elements.
#include "codegen/gpu/KernelEmitter.h"

#include "ir/analysis/Dependence.h"
#include "ir/dialect/GpuMapping.h"

using namespace mlir;
using Compare = arith::CmpIPredicate;

namespace graupel::gpu {

Type getStoredType(Type element) {
  if (element.isIndex() || element.isInteger(1))
    return IntegerType::get(element.getContext(), element.isIndex() ? 64 : 8);
  return element;
}

Value Kernels::getTable(ImplicitLocOpBuilder &b, DenseElementsAttr values) {
  LLVM::GlobalOp &global = tables[values];
  if (!global) {
    auto top = OpBuilder::atBlockBegin(module.getBody());
    auto type = LLVM::LLVMArrayType::get(values.getElementType(), values.size());
    // A small table then lies in one cache line.
    global =
        LLVM::GlobalOp::create(top, b.getLoc(), type, /*isConstant=*/true, LLVM::Linkage::Internal,
                               "table" + std::to_string(tables.size()), values,
                               /*alignment=*/128, kGlobalSpace);
  }
  return LLVM::AddressOfOp::create(b, global);
}

std::string describeOverflow(sdf::TransientOp op) {
  return ("the local array '" + op.getName() +
          "' is too large for a GPU; bound its size by a scalar argument")
      .str();
}

/// Between integers and indices. All but an i1 are signed.
Value KernelEmitter::convert(Value value, Type type) {
  Type from = value.getType();
  if (from == type)
    return value;
  if (from.isIndex() || type.isIndex())
    return arith::IndexCastOp::create(b, type, value);
  if (from.isInteger(1))
    return arith::ExtUIOp::create(b, type, value);
  if (from.getIntOrFloatBitWidth() < type.getIntOrFloatBitWidth())
    return arith::ExtSIOp::create(b, type, value);
  return arith::TruncIOp::create(b, type, value);
}

void KernelEmitter::addContainer(Value source) {
  sdf::ArrayType type = sdf::getArrayType(source);
  Container &container = containers[source];
  container.base = addParameter(LLVM::LLVMPointerType::get(b.getContext(), kGlobalSpace));
  container.baseForStores = addParameter(container.base.getType());
  container.element = type.getElementType();
  container.isNarrow = isNarrow;
  container.isReadOnly =
      llvm::none_of(launch.ops, [&](Operation *op) { return sdf::writesTo(op, source); });
  for ([[maybe_unused]] int64_t extent : type.getShape())
    container.extents.push_back(addParameter(b.getIndexType()));
  for (size_t dimension : llvm::seq(container.extents.size()))
    container.strides.push_back(dimension == 0 ? number(1) : addParameter(b.getIndexType()));
  if (unsigned group = kernels.partition.strideGroups.lookup(source); group != 0 && isNarrow)
    container.strides = stridesOfGroup.try_emplace(group, container.strides).first->second;
}

/// Fills in all but the address, and returns the number of elements.
Value KernelEmitter::layOut(Container &container, Value source, ValueRange extents, Value stride) {
  container.element = sdf::getArrayType(source).getElementType();
  auto dynamic = extents.begin();
  Value size = container.pack(
      sdf::getArrayType(source).getShape(), [&](int64_t value) { return number(value); },
      [&] { return arith::MaxSIOp::create(b, get(*dynamic++), number(0)); },
      [&](Value sofar, Value extent) { return b.createOrFold<arith::MulIOp>(sofar, extent); });
  for (Value &packed : container.strides)
    packed = b.createOrFold<arith::MulIOp>(packed, stride);
  return size;
}

void KernelEmitter::emitTransient(sdf::TransientOp op) {
  Container container;
  container.isPrivate = !isUniform;
  Type stored = getStoredType(op.getType().getElementType());
  if (Scratch scratch = launch.scratch.lookup(op); scratch.buffer) {
    int64_t row = sdf::getArrayType(scratch.buffer).getShape().front();
    Value size = layOut(container, op, op.getExtents(), number(row));
    container.place = static_cast<int32_t>(scratch.place);
    if (scratch.isAssumed)
      emitWhen(test(size, Compare::sgt, get(scratch.capacity)),
               [&] { emitFail(FailureSite(describeOverflow(op))); });
    Value one = number(1);
    Value copy = isUniform ? one : arith::AddIOp::create(b, thread, one);
    container.base = getAddress(scratch.buffer, {copy, one, arith::AddIOp::create(b, block, one)});
  } else {
    layOut(container, op, {}, number(1));
    container.isNarrow = true;
    auto type =
        LLVM::LLVMArrayType::get(stored, ShapedType::getNumElements(op.getType().getShape()));
    if (isUniform) {
      auto top = OpBuilder::atBlockBegin(kernels.module.getBody());
      std::string name = (function.getName() + "_shared" + Twine(containers.size())).str();
      container.base = LLVM::AddressOfOp::create(
          b, LLVM::GlobalOp::create(top, b.getLoc(), type, /*isConstant=*/false,
                                    LLVM::Linkage::Internal, name, Attribute(), /*alignment=*/8,
                                    kSharedSpace));
    } else {
      auto entry = ImplicitLocOpBuilder::atBlockBegin(b.getLoc(), &function.front());
      auto pointer =
          LLVM::LLVMPointerType::get(b.getContext(), kernels.target.isHip() ? kAmdLocalSpace : 0);
      container.base =
          LLVM::AllocaOp::create(entry, pointer, type, arith::ConstantIntOp::create(entry, 1, 32));
    }
  }
  containers[op] = container;
}

void KernelEmitter::emitTable(sdf::TableOp op) {
  Container container;
  layOut(container, op, {}, number(1));
  container.isReadOnly = true;
  auto elements = cast<DenseElementsAttr>(op.getValues());
  if (Type stored = getStoredType(container.element); stored != container.element)
    elements = cast<DenseIntElementsAttr>(elements).mapValues(
        stored, [&](const APInt &value) { return value.zext(stored.getIntOrFloatBitWidth()); });
  container.base = kernels.getTable(b, elements);
  containers[op] = container;
}

Value KernelEmitter::getAddress(Value source, ValueRange subscripts, bool isForStore) {
  const Container &container = containers.at(source);
  Type type = b.getIntegerType(container.isNarrow ? 32 : 64);
  Value one = arith::ConstantIntOp::create(b, type, 1);
  Value offset = arith::ConstantIntOp::create(b, type, 0);
  for (auto [subscript, stride] : llvm::zip_equal(subscripts, container.strides)) {
    Value steps = arith::SubIOp::create(b, convert(subscript, type), one);
    offset =
        arith::AddIOp::create(b, offset, arith::MulIOp::create(b, steps, convert(stride, type)));
  }
  Value base = isForStore && container.baseForStores ? container.baseForStores : container.base;
  Type stored = getStoredType(container.element);
  Value address = LLVM::GEPOp::create(b, base.getType(), stored, base, ValueRange(offset));
  if (container.place == 0)
    return address;
  // Added last, it becomes part of the instruction.
  return LLVM::GEPOp::create(b, base.getType(), stored, address,
                             ArrayRef<LLVM::GEPArg>{container.place});
}

Value KernelEmitter::load(Value source, Value address) {
  const Container &container = containers.at(source);
  auto op = LLVM::LoadOp::create(b, getStoredType(container.element), address);
  op.setInvariant(container.isReadOnly);
  accesses.emplace_back(op, source);
  return convert(op, container.element);
}

void KernelEmitter::store(Value source, Value address, Value value) {
  value = convert(value, getStoredType(containers.at(source).element));
  accesses.emplace_back(LLVM::StoreOp::create(b, value, address), source);
}

void KernelEmitter::emitRead(sdf::ReadOp op) {
  Value address = getAddress(op.getContainer(), get(op.getIndices()));
  values.map(op.getResult(), load(op.getContainer(), address));
  emitPrefetch(op);
}

/// Whether other threads may update the element at the same time.
static bool isContended(sdf::WriteOp op) {
  return llvm::any_of(sdf::getEnclosingLoops(op), [&](sdf::Loop loop) {
    return (loop->hasAttr(sdf::kBlockSizeAttr) || loop->hasAttr(sdf::kInBlockAttr)) &&
           !loop.defines(op.getContainer()) && !llvm::is_contained(op.getIndices(), loop.index());
  });
}

void KernelEmitter::emitWrite(sdf::WriteOp op) {
  Value container = op.getContainer();
  Value address = getAddress(container, get(op.getIndices()), !op.getReduction());
  Value value = get(op.getValue());
  std::optional<sdf::Reduction> reduction = op.getReduction();
  if (!reduction)
    return store(container, address, value);
  bool isReal = isa<FloatType>(value.getType());
  bool isSum = reduction == sdf::Reduction::Add;
  bool isMax = reduction == sdf::Reduction::Max;
  using Atomic = LLVM::AtomicBinOp;
  // A map with a sum of reals runs in parallel only if its iterations never meet.
  if (isContended(op) && !(isReal && isSum)) {
    Atomic kind =
        isReal ? (isMax ? Atomic::fmax : Atomic::fmin) : (isMax ? Atomic::max : Atomic::min);
    LLVM::AtomicRMWOp::create(b, isSum ? Atomic::add : kind, address,
                              convert(value, getStoredType(value.getType())),
                              LLVM::AtomicOrdering::monotonic, getDeviceScope(kernels.target));
    return;
  }
  using Kind = arith::AtomicRMWKind;
  Kind ofReals = isSum ? Kind::addf : isMax ? Kind::maxnumf : Kind::minnumf;
  Kind ofIntegers = isSum ? Kind::addi : isMax ? Kind::maxs : Kind::mins;
  store(container, address,
        arith::getReductionOp(isReal ? ofReals : ofIntegers, b, b.getLoc(),
                              load(container, address), value));
}

void KernelEmitter::emitAppend(sdf::AppendOp op) {
  Value counter = getAddress(op.getCount(), {});
  Value count;
  if (containers.at(op.getCount()).isPrivate) {
    count = convert(load(op.getCount(), counter), b.getIndexType());
    Value next = arith::AddIOp::create(b, count, number(1));
    store(op.getCount(), counter, next);
  } else {
    // Only 32 bits are fast in shared memory, and the count of a short list fits its low word.
    Type type = containers.at(op.getList()).isNarrow
                    ? b.getI32Type()
                    : getStoredType(containers.at(op.getCount()).element);
    count = LLVM::AtomicRMWOp::create(
        b, LLVM::AtomicBinOp::add, counter, arith::ConstantIntOp::create(b, type, 1),
        LLVM::AtomicOrdering::monotonic, getDeviceScope(kernels.target));
  }
  Value place = arith::AddIOp::create(b, convert(count, b.getIndexType()), number(1));
  store(op.getList(), getAddress(op.getList(), place), get(op.getValue()));
}

/// Says that containers do not overlap, by giving each a type of its own. `noalias` parameters
/// would also let accesses cross barriers, and a query of alias scopes takes time for every
/// container.
void KernelEmitter::declareAliases() {
  MLIRContext *context = b.getContext();
  auto root = LLVM::TBAARootAttr::get(context, b.getStringAttr("containers"));
  llvm::DenseMap<Value, ArrayAttr> tags;
  for (auto [op, container] : accesses) {
    ArrayAttr &tag = tags[container];
    if (!tag) {
      auto type = LLVM::TBAATypeDescriptorAttr::get(context, std::to_string(tags.size()),
                                                    LLVM::TBAAMemberAttr::get(root, 0));
      tag = b.getArrayAttr(LLVM::TBAATagAttr::get(type, type, 0));
    }
    cast<LLVM::AliasAnalysisOpInterface>(op).setTBAATags(tag);
  }
}

} // namespace graupel::gpu
