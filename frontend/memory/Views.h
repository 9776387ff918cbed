// Elements, sections and components of a variable.
#ifndef GRAUPEL_FRONTEND_MEMORY_VIEWS_H
#define GRAUPEL_FRONTEND_MEMORY_VIEWS_H

#include "frontend/Hlfir.h"
#include "frontend/values/Symbols.h"

namespace graupel::frontend {

/// The extents of an array type; none for a scalar.
Values getStaticExtents(FoldingBuilder &emit, mlir::Type type);

/// The type of the parts of a supported COMPLEX type, or null.
mlir::Type getPartType(mlir::Type type);

/// The view whose subscripts are its places.
View getIdentityView(FoldingBuilder &emit, unsigned rank);
bool isIdentity(const View &view);
/// The subscripts of the element at `places`.
Values locate(FoldingBuilder &emit, const View &view, llvm::ArrayRef<mlir::Value> places);

Variable viewAll(FoldingBuilder &emit, Object *object, const Values &extents = {});
Variable getElement(FoldingBuilder &emit, const Variable &array, const Values &places);
/// `extents` are the component's own. Fortran allows them only where the record is a scalar.
Variable getComponent(FoldingBuilder &emit, const Variable &record, unsigned field,
                      const Values &extents);
/// The section that starts at the places `firsts`. It drops each dimension whose step is null.
View slice(FoldingBuilder &emit, const View &view, llvm::ArrayRef<mlir::Value> firsts,
           llvm::ArrayRef<mlir::Value> steps);
/// The view of `target`'s object for `outer`, a linear view whose subscripts are places in
/// `target`.
View compose(FoldingBuilder &emit, const View &target, const View &outer);
/// Repeats `variable` along the further dimensions that `model` has.
Variable broadcast(Variable variable, const Variable &model);

/// The position of an element in array element order, counted from 0.
mlir::Value linearize(FoldingBuilder &emit, llvm::ArrayRef<mlir::Value> places,
                      llvm::ArrayRef<mlir::Value> extents);
Values delinearize(FoldingBuilder &emit, mlir::Value offset, llvm::ArrayRef<mlir::Value> extents);

/// Whether the two may have storage in common.
bool mayShare(Object &left, Object &right);

/// What PRESENT, ALLOCATED or ASSOCIATED answers.
mlir::Value isPresent(FoldingBuilder &emit, const Symbol &symbol);

} // namespace graupel::frontend

#endif
