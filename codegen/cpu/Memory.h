// Where containers lie, and the loads and stores that reach their elements.
#ifndef GRAUPEL_CODEGEN_CPU_MEMORY_H
#define GRAUPEL_CODEGEN_CPU_MEMORY_H

#include "codegen/cpu/Builder.h"
#include "codegen/cpu/Prefetch.h"
#include "codegen/lowering/Layout.h"
#include "ir/dialect/Ops.h"

namespace graupel::cpu {

/// A value as the lanes see it: a scalar if they agree, else a vector.
struct Lanes {
  llvm::Value *value = nullptr;
  /// If not null, lane l of this integer vector is `first + l * stride`. Only addresses use that.
  llvm::Value *first = nullptr;
  int64_t stride = 0;
};

/// The first stride is 1.
struct Container : lowering::Layout<llvm::Value *> {
  llvm::Type *element = nullptr;
  /// As `element`, except that an i1 is held as an integer with all of its bits alike.
  llvm::Type *stored = nullptr;
  /// If not 0, each of so many lanes has a copy, and the copies of an element are adjacent.
  unsigned copies = 0;
  /// Whether this is a transient. It starts undefined, and has a vector's room on either side.
  bool isTransient = false;
  /// Whether other threads may be using it.
  bool isShared = true;
  /// Whether other threads may be reducing into the same elements.
  bool isContended = false;
};

/// The integer that a reduction leaves any other unchanged with.
llvm::Constant *getIdentity(sdf::Reduction reduction, llvm::Type *type);

/// One element of a container for each active lane. The mask is null outside a vector, and is
/// never empty.
class Access {
public:
  Access(Builder &builder, const Container &container, llvm::ArrayRef<Lanes> subscripts,
         llvm::Value *mask);

  /// Whether all lanes name one element.
  bool isUniform() const { return form == Form::Uniform; }
  /// Whether no two lanes name one element.
  bool isDistinct() const { return form == Form::Contiguous || container.copies != 0; }
  /// The access that one lane makes.
  Access ofLane(llvm::Value *number) const;

  /// Gives a scalar if the access is uniform. Inactive lanes hold arbitrary values.
  llvm::Value *load();
  /// If lanes name the same element, the last one wins.
  void store(llvm::Value *value);
  /// The same, for a container with copies whose inactive lanes will never be read.
  void storeInAllLanes(llvm::Value *value);
  /// Combines the integers of all active lanes with their elements.
  void reduceAtomically(sdf::Reduction reduction, llvm::Value *value);
  /// Unless the lanes lie far apart, starts to fetch what a coming iteration will access.
  void prefetch(const Prefetch &next);

private:
  enum class Form : uint8_t { Uniform, Contiguous, Scattered };

  /// Whether the lanes name neighbouring positions of rows that the data choose.
  bool isInRows() const;
  /// The subscripts with which all lanes would stay in the row of one.
  llvm::SmallVector<Lanes, 3> getRowOf(llvm::Value *lane) const;
  llvm::Value *getFirstLane() const;
  llvm::Value *getLastLane() const;

  /// Whether each lane has an access of its own within one row, rather than a gather or a scatter.
  bool isLaneByLane() const;
  /// The address for each lane. An idle lane has that of `leader`, which is active.
  Values getLaneAddresses(llvm::Value *leader);

  llvm::Value *loadLaneByLane();
  void storeLaneByLane(llvm::Value *value);
  llvm::Value *loadStored();
  llvm::Value *loadFromRows();
  llvm::Value *loadContiguous(llvm::Type *type);
  void storeContiguous(llvm::Value *value);
  llvm::Align alignment() const;

  Builder &b;
  const Container &container;
  llvm::SmallVector<Lanes, 3> subscripts;
  llvm::Value *mask;
  Form form = Form::Uniform;
  /// Of the first lane; for a scattered access, a vector of all.
  llvm::Value *address = nullptr;
  /// The first lane's place in the first dimension, from 0.
  llvm::Value *position = nullptr;
};

} // namespace graupel::cpu

#endif
