// Translates the operations of one launch into a gpu.func.
#ifndef GRAUPEL_CODEGEN_GPU_KERNELEMITTER_H
#define GRAUPEL_CODEGEN_GPU_KERNELEMITTER_H

#include "codegen/gpu/Device.h"
#include "codegen/gpu/Launches.h"
#include "codegen/lowering/Layout.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/IRMapping.h"

namespace graupel::gpu {

/// What the kernels of one program share.
struct Kernels {
  mlir::gpu::GPUModuleOp module;
  const Partition &partition;
  const Target &target;
  /// Says what the kernels report, and so whether their first two parameters serve that.
  const GpuCode &code;
  llvm::DenseMap<mlir::Attribute, mlir::LLVM::GlobalOp> tables;

  /// The address of constant values in device memory.
  mlir::Value getTable(mlir::ImplicitLocOpBuilder &b, mlir::DenseElementsAttr values);
};

/// Marks as sensitive the operations that need IEEE arithmetic, and functions that are exact where
/// they can be. The vendors' libraries do not promise that, even for `log10(1000.)`.
void markAccurate(sdf::ProgramOp program, bool fastMath);

/// Replaces what the devices' libraries lack, or do slowly, in the module's arithmetic.
void expandArithmetic(Kernels &kernels, bool fastMath);

class KernelEmitter {
public:
  /// A *narrow* kernel computes offsets in 32 bits, and takes the arguments of one group to have
  /// the same strides. It needs a block for every iteration, unless the launch repeats.
  KernelEmitter(Kernels &kernels, const Launch &launch, llvm::StringRef name, bool isNarrow);

  /// Returns the host's values that the kernel takes. A scalar is one parameter, of at least 32
  /// bits. A container is its address twice, its extents, and its strides but the first.
  llvm::SmallVector<mlir::Value> run();

private:
  using Values = llvm::SmallVector<mlir::Value, 4>;
  struct Container : lowering::Layout<mlir::Value> {
    /// The same address as `base`, if not null. Stores use it, since a compiler that saw them reuse
    /// a load's address would keep that in two registers for as long as the work between them
    /// takes.
    mlir::Value baseForStores;
    int32_t place = 0; ///< Elements to add to every offset.
    mlir::Type element;
    bool isPrivate = false; ///< To one thread.
    bool isReadOnly = false;
    bool isNarrow = false;
  };
  /// The containers that a block's threads have touched since their last barrier.
  struct Touched {
    llvm::DenseSet<mlir::Value> read, written;
  };

  // KernelEmitter.cpp
  mlir::Value number(int64_t value) { return mlir::arith::ConstantIndexOp::create(b, value); }
  mlir::Value test(mlir::Value x, mlir::arith::CmpIPredicate how, mlir::Value y) {
    return mlir::arith::CmpIOp::create(b, how, x, y);
  }
  mlir::Value get(mlir::Value value) const { return values.lookup(value); }
  Values get(mlir::ValueRange range) const;
  mlir::Value addParameter(mlir::Type type);
  void require(mlir::Value value);
  void emitWhen(mlir::Value condition, llvm::function_ref<void()> body);
  void emitFor(mlir::Value first, mlir::Value end, mlir::Value step,
               llvm::function_ref<void(mlir::Value)> body);
  void emit(mlir::Operation *op);
  Values emitBlock(mlir::Block &block);
  void emitRegions(mlir::Operation *op);
  void emitScan(sdf::ScanOp op);
  mlir::Value countIterations(sdf::Loop loop);
  void bindIndex(sdf::Loop loop, mlir::Value counter);
  void emitMap(sdf::MapOp op, unsigned dimension);
  void emitMapBody(sdf::MapOp op);
  void emitGrid(sdf::MapOp op);
  void synchronizeBefore(mlir::Operation *op);
  void synchronizeRepeats(mlir::Operation *loop);
  void emitExit();
  mlir::Value toWord(mlir::Value value);
  mlir::Value getWordAddress(unsigned position);
  void emitFail(const FailureSite &site, mlir::ValueRange operands = {});
  void emitReply(sdf::ReplyOp op);

  // Starts.cpp
  mlir::Value emitInvariant(mlir::Value value, sdf::ScanOp scan);
  mlir::Value countIdleIterations(sdf::ScanOp scan);

  // Containers.cpp
  mlir::Value convert(mlir::Value value, mlir::Type type);
  void addContainer(mlir::Value container);
  mlir::Value layOut(Container &container, mlir::Value source, mlir::ValueRange extents,
                     mlir::Value stride);
  void emitTransient(sdf::TransientOp op);
  void emitTable(sdf::TableOp op);
  mlir::Value getAddress(mlir::Value container, mlir::ValueRange subscripts,
                         bool isForStore = false);
  mlir::Value load(mlir::Value container, mlir::Value address);
  void store(mlir::Value container, mlir::Value address, mlir::Value value);
  void emitRead(sdf::ReadOp op);
  void emitWrite(sdf::WriteOp op);
  void emitAppend(sdf::AppendOp op);
  void declareAliases();

  // Prefetch.cpp
  mlir::Value findCommonExtent(sdf::ReadOp op, unsigned dimension);
  void emitPrefetch(sdf::ReadOp op);

  Kernels &kernels;
  const Launch &launch;
  bool isNarrow;
  mlir::ImplicitLocOpBuilder b;
  mlir::gpu::GPUFuncOp function;
  llvm::SmallVector<mlir::Value> inputs;
  mlir::IRMapping values;
  llvm::DenseMap<mlir::Value, Container> containers;
  llvm::DenseMap<unsigned, Values> stridesOfGroup;
  /// Each load and store, with its container.
  llvm::SmallVector<std::pair<mlir::Operation *, mlir::Value>> accesses;
  mlir::Value thread, block, failureWord, launchNumber;
  /// The first index of the outermost map, or null outside all maps.
  mlir::Value iteration;
  /// The number of the current iteration in the grid, or null in a kernel of one thread or block.
  mlir::Value rank;
  /// Whether all threads of the block run the current operation, with the same operands.
  bool isUniform = false;
  Touched touched;
};

} // namespace graupel::gpu

#endif
