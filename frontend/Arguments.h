// The program's arguments, made from the dummy arguments of the entry and the initialiser.
#ifndef GRAUPEL_FRONTEND_ARGUMENTS_H
#define GRAUPEL_FRONTEND_ARGUMENTS_H

#include "frontend/Lifter.h"
#include "ir/dialect/Interface.h"

namespace graupel::frontend {

/// Every argument starts as a container. At the end, a scalar that is only read becomes a value,
/// and a component or inquiry that was not used goes.
class Arguments {
public:
  Arguments(Lifter &lifter, sdf::ProgramOp program)
      : lifter(lifter), emit(lifter.emit), program(program) {}

  /// The actual arguments on which to run the procedure. The entry comes first.
  llvm::SmallVector<Symbol, 0> bind(mlir::func::FuncOp procedure, bool isInit);

  /// Notes what the procedure, which has just been run, leaves in the dummies that have no part.
  void recordResults(bool isInit);

  /// Expects unused operations to have been removed.
  void finish();

private:
  struct Dummy {
    sdf::SourceDummy source;
    mlir::Location loc;
    bool isInit = false;
    Object *result = nullptr; ///< Of a character, or an integer that an initialiser returns.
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
  void collectErrors();

  Lifter &lifter;
  Emitter &emit;
  sdf::ProgramOp program;
  sdf::Interface interface;
  std::vector<Dummy> dummies; ///< The last is the one being bound.
  std::vector<Flat> flats;
};

} // namespace graupel::frontend

#endif
