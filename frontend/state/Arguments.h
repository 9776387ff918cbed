// The program's arguments, made from the dummy arguments of the entry and the initialisers,
// and from the module variables that the host owns.
#ifndef GRAUPEL_FRONTEND_STATE_ARGUMENTS_H
#define GRAUPEL_FRONTEND_STATE_ARGUMENTS_H

#include "frontend/lifter/Lifter.h"
#include "frontend/messages/ErrorExits.h"
#include "ir/dialect/Interface.h"

namespace graupel::frontend {

/// The Fortran name of a procedure, also of one that has a binding label.
SourceName getProcedureName(mlir::func::FuncOp procedure);

/// Every argument starts as a container. At the end, a scalar that is only read becomes a value,
/// and a component or inquiry that was not used goes.
class Arguments {
public:
  Arguments(Lifter &lifter, sdf::ProgramOp program)
      : lifter(lifter), emit(lifter.emit), program(program) {}

  /// Procedures are numbered as they are bound: the entry first, and then the initialisers.
  static constexpr size_t kEntry = 0;

  /// The actual arguments on which to run the procedure, which the user has called `name`.
  llvm::SmallVector<Symbol, 0> bind(mlir::func::FuncOp procedure, llvm::StringRef name);
  /// Records an initialiser that only the host runs.
  void skip(mlir::func::FuncOp init, llvm::StringRef name);
  /// Passes a module variable to the procedure that was bound last.
  Variable bindVariable(fir::GlobalOp global);

  Outputs getOutputs(size_t procedure) const;
  /// Notes what the procedure, which has just been run, leaves in the dummies that have no part.
  void recordResults(size_t procedure);

  /// Expects unused operations to have been removed.
  void finish();

private:
  struct Dummy {
    sdf::SourceDummy source;
    mlir::Location loc;
    size_t procedure = kEntry;
    Object *result = nullptr; ///< Of a character, or an integer that an initialiser returns.
    bool isUnknown = false;   ///< That integer is neither a constant nor an error code.

    bool isInit() const { return procedure != kEntry; }
  };
  /// One for each argument of the program.
  struct Flat {
    size_t dummy;
    sdf::Part part;
    Object *object;
    bool readOnly;
  };

  Symbol bindDummy(hlfir::DeclareOp declaration, mlir::Type passed);
  Variable bindData(const std::string &path, mlir::Type type, bool readOnly);
  Variable bindHeld(const std::string &path, fir::BaseBoxType box, bool readOnly);
  Variable addFlat(sdf::Part part, mlir::Type element, llvm::ArrayRef<int64_t> shape,
                   bool readOnly);
  Variable refuseUses(const std::string &path, const llvm::Twine &reason);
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
  std::vector<Flat> flats;
};

} // namespace graupel::frontend

#endif
