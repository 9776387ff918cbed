// Translates the operations of a prepared program into one LLVM function.
//
// Inside a map with `vector`, each lane runs one iteration with all that is nested in it. A mask
// says which lanes are active. Code is skipped rather than run with an empty mask, so uniform work
// needs no mask at all. Inactive lanes hold arbitrary values, but never LLVM's poison.
#ifndef GRAUPEL_CODEGEN_CPU_VECTOREMITTER_H
#define GRAUPEL_CODEGEN_CPU_VECTOREMITTER_H

#include "codegen/cpu/Divergence.h"
#include "codegen/cpu/Lowering.h"
#include "codegen/cpu/Memory.h"
#include "codegen/cpu/Prefetch.h"

#include "llvm/ADT/MapVector.h"

namespace graupel::cpu {

/// What the functions of one kernel share.
struct Kernel {
  Kernel(sdf::ProgramOp program, const Target &target, llvm::Module &module,
         lowering::Launcher launcher);

  sdf::ProgramOp program;
  const Target &target;
  llvm::Module &module;
  lowering::Launcher launcher;
  bool fastMath;
  Divergence divergence;
  Prefetches prefetches;
  /// The lanes of the widest vector.
  unsigned widest = 0;
  bool usesDouble = false;
  /// The scratch slot of each transient that is not on the stack.
  llvm::MapVector<mlir::Operation *, int32_t> slots;
  /// The operations that are or that hold an sdf.fail.
  llvm::DenseSet<mlir::Operation *> mayFail;
  /// Whether an error has been reported.
  bool failed = false;
};

/// Gives a slot to each transient that does not fit on the stack.
void assignSlots(Kernel &kernel);

class VectorEmitter {
public:
  /// The function's first argument is the worker.
  VectorEmitter(Kernel &kernel, llvm::Function *function);

  void emitPlan();
  void emitRun();

private:
  /// A Fortran DO range.
  struct Range {
    Lanes lower;
    llvm::Value *step;
    llvm::Value *count;
  };
  using LoopBody = llvm::function_ref<void(Values &carried)>;

  // VectorEmitter.cpp
  llvm::Value *get(mlir::Value value) const { return scalars.at(value).value; }
  /// The value in the form that `model` has: spread over the lanes if that is varying.
  llvm::Value *getAs(mlir::Value model, llvm::Value *value);
  Values getAs(mlir::ValueRange models, const Values &values);
  Values get(mlir::ValueRange values) const;
  void bind(mlir::ValueRange names, const Values &values);
  Values zeros(mlir::ValueRange models);
  void emit(mlir::Operation *op);
  void emitComputation(mlir::Operation *op);
  void emitLaunch(mlir::func::CallOp op);
  void trackStride(mlir::Operation *op);
  void emitOnDemand(mlir::Value value);
  void bindArguments();
  void emitShapes();
  void emitExpect(sdf::ExpectOp op);
  void emitOutlined(llvm::ArrayRef<mlir::Value> inputs, llvm::StringRef name, Values extra,
                    llvm::function_ref<void(llvm::Function *, const Values &)> call,
                    llvm::function_ref<void(VectorEmitter &, const Values &extra)> body);

  // ControlFlow.cpp
  Values emitBlock(mlir::Block &block, llvm::Value *blockMask);
  void emitIf(mlir::scf::IfOp op);
  Values emitVaryingIf(mlir::scf::IfOp op);
  void emitWhile(mlir::scf::WhileOp op);
  void emitScan(sdf::ScanOp op);
  Range getRange(mlir::Value lower, mlir::Value upper, mlir::Value step);
  Lanes getIndex(const Range &range, llvm::Value *counter);
  Values emitLoop(mlir::Value index, mlir::Value lower, mlir::Value upper, mlir::Value step,
                  const Values &inits, LoopBody body,
                  llvm::function_ref<llvm::Value *(const Values &)> goesOn = nullptr);
  Values blend(llvm::Value *condition, const Values &onTrue, const Values &onFalse);
  void emitPrefetches(mlir::Operation *op);
  void emitFail(sdf::FailOp op);
  void emitReply(sdf::ReplyOp op);
  llvm::Value *storeReported(mlir::ValueRange values, llvm::Value *lane);
  void reportFailure(llvm::Value *site, llvm::Value *lane);
  void returnIf(llvm::Value *condition, llvm::function_ref<void()> before = nullptr);

  // Maps.cpp
  void emitMap(sdf::MapOp op, unsigned dimension = 0);
  void emitMapBody(sdf::MapOp op);
  void emitRow(sdf::MapOp op, const Range &range, llvm::Value *begin, llvm::Value *end);
  void emitVector(sdf::MapOp op, const Range &range, llvm::Value *counter, llvm::Value *active);
  void emitThreads(sdf::MapOp op);
  void emitShare(sdf::MapOp op, llvm::Value *begin, llvm::Value *end);
  void emitItems(sdf::MapOp op, llvm::Value *begin, llvm::Value *end);
  llvm::Value *countItemsInRow(sdf::MapOp op, const Range &last);

  // Containers.cpp
  llvm::Value *layOut(sdf::TransientOp op, Container &container);
  void emitTransient(sdf::TransientOp op);
  void emitReserve(sdf::TransientOp op, int32_t slot);
  void emitTable(sdf::TableOp op);
  Access access(mlir::Value container, mlir::ValueRange subscripts);
  void emitWrite(sdf::WriteOp op);
  void emitAppend(sdf::AppendOp op);

  Kernel &kernel;
  Builder b;
  llvm::Value *worker;
  llvm::DenseMap<mlir::Value, Lanes> scalars;
  llvm::DenseMap<mlir::Value, Container> containers;

  /// Inside a vector, its width and active lanes; else 0 and null.
  unsigned lanes = 0;
  llvm::Value *mask = nullptr;
  /// Which of its map's vectors it is, from 1.
  llvm::Value *vectorNumber = nullptr;
  /// The first index of the outermost map, or null outside all maps.
  llvm::Value *iteration = nullptr;
  /// Inside a vector that may fail, variables for the lowest lane that has, and for its site.
  llvm::Value *failedLane = nullptr;
  llvm::Value *failedSite = nullptr;
  /// The operands of the last sdf.fail or sdf.reply, as 64-bit words.
  llvm::Value *reported = nullptr;
};

} // namespace graupel::cpu

#endif
