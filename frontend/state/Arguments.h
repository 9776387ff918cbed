// The program's arguments, made from the dummy arguments of the entry and the initialisers,
// and from the module variables that the host owns.
#ifndef GRAUPEL_FRONTEND_STATE_ARGUMENTS_H
#define GRAUPEL_FRONTEND_STATE_ARGUMENTS_H

#include "frontend/messages/ErrorExits.h"
#include "frontend/state/Flattener.h"
#include "frontend/state/Scratch.h"

namespace graupel::frontend {

/// The Fortran name of a procedure, also of one that has a binding label.
SourceName getProcedureName(mlir::func::FuncOp procedure);

/// Every argument starts as a container. At the end, a scalar that is only read becomes a value,
/// and a component or inquiry that was not used goes.
class Arguments {
public:
  Arguments(Lifter &lifter, sdf::ProgramOp program);

  /// Procedures are numbered as they are bound: the entry first, and then the initialisers.
  static constexpr size_t kEntry = 0;

  /// The actual arguments on which to run the procedure, which the user has called `name`.
  llvm::SmallVector<Symbol, 0> bind(mlir::func::FuncOp procedure, llvm::StringRef name);
  /// Records an initialiser that only the host runs.
  void skip(mlir::func::FuncOp init, llvm::StringRef name);
  /// Passes a module variable or a SAVEd local to the entry.
  Symbol bindVariable(fir::GlobalOp global);

  Outputs getOutputs(size_t procedure) const;
  /// Notes what the procedure, which has just been run, leaves in the dummies that have no part.
  void recordResults(size_t procedure);

  /// Expects unused operations to have been removed.
  void finish();
  /// What became of the variables that `bindVariable` was given. Call it after `finish`.
  std::vector<PassedVariable> listVariables() const;

private:
  struct Dummy {
    sdf::SourceDummy source;
    mlir::Location loc;
    size_t procedure = kEntry;
    Object *result = nullptr; ///< Of a character, or an integer that an initialiser returns.
    bool isUnknown = false;   ///< That integer is neither a constant nor an error code.
    fir::GlobalOp global = {};

    bool isInit() const { return procedure != kEntry; }
  };

  Flattener::Place getPlace() const;
  Symbol bindDummy(hlfir::DeclareOp declaration, mlir::Type passed);
  Variable bindMessage(hlfir::DeclareOp declaration);
  llvm::BitVector findUnused();
  std::string claimName(const Flat &flat, llvm::StringSet<> &taken) const;
  void declare(unsigned position, const Flat &flat);
  void addProcedure(mlir::func::FuncOp procedure, llvm::StringRef name);
  void recordInitText(Dummy &dummy, bool hasCode);
  void collectResults(sdf::Interface &interface);

  Lifter &lifter;
  FoldingBuilder &emit;
  sdf::ProgramOp program;
  std::vector<sdf::SourceProcedure> procedures;
  std::vector<Dummy> dummies; ///< The last is the one being bound.
  Flattener flattener;
  std::vector<Flat> &flats = flattener.flats;
  llvm::DenseSet<Object *> endsWithoutTarget; ///< Descriptors, as the entry leaves them.
};

} // namespace graupel::frontend

#endif
