// Takes Fortran variables apart into the numbers and arrays that a program can be given.
#ifndef GRAUPEL_FRONTEND_STATE_FLATTENER_H
#define GRAUPEL_FRONTEND_STATE_FLATTENER_H

#include "frontend/lifter/Lifter.h"
#include "ir/dialect/Interface.h"

namespace graupel::frontend {

/// One argument of the program.
struct Flat {
  size_t dummy;
  sdf::Part part;
  Object *object;
  bool readOnly;
};

/// Each numeric component becomes an argument, and so does each fact that the source may ask for,
/// such as a lower bound. Every argument starts as a container.
class Flattener {
public:
  /// A dummy argument or a module variable, and the way to one of its components.
  struct Place {
    size_t dummy;
    std::string name;
    fir::GlobalOp global = {}; ///< Null for a dummy argument.
    bool readOnly = false;
    bool isOfInit = false;
    bool seesPrivate = false; ///< The generated module reaches PRIVATE components too.
    std::string path = {};
    std::vector<sdf::Parent> parents = {};
    llvm::SmallVector<mlir::Type> records = {}; ///< The types of all records around it.

    unsigned getOuterRank() const;
  };
  /// A pointer or allocatable that the program is given.
  struct Held {
    Place place;
    Variable descriptor;
  };

  Flattener(Lifter &lifter, sdf::ProgramOp program);
  Flattener(const Flattener &) = delete;
  Flattener &operator=(const Flattener &) = delete;

  /// What the source sees of data of this type. Its object is Refused if none can be passed.
  Variable bind(const Place &place, mlir::Type type);
  /// An argument that answers an inquiry, such as "present".
  mlir::Value ask(const Place &place, sdf::Part part, mlir::Type type);

  /// Lets the source compare the CHARACTER that Texts knows as `input` with constants.
  void addText(llvm::StringRef input, const Place &place, unsigned rank);

  std::vector<Flat> flats;
  std::vector<Held> held;

private:
  struct TextInput {
    Place place;
    unsigned rank;
    llvm::StringMap<Variable> answers;
  };

  Variable add(const Place &place, sdf::Part part, mlir::Type element,
               llvm::ArrayRef<int64_t> shape, bool readOnly);
  Variable bindValue(const Place &place, mlir::Type type, llvm::StringRef holder);
  Variable bindHeld(Place place, fir::BaseBoxType box);
  Variable bindNumbers(const Place &place, mlir::Type type, llvm::StringRef holder);
  Variable bindComplex(const Place &place, mlir::Type type);
  Variable bindRecord(Place place, mlir::Type type, llvm::StringRef holder);
  Variable bindText(const Place &place, mlir::Type type);
  const Variable &getAnswers(TextInput &input, llvm::StringRef literal);
  /// Whether an element of an input equals the literal. Null unless it was added.
  mlir::Value compareText(llvm::StringRef input, llvm::StringRef literal,
                          llvm::ArrayRef<mlir::Value> subscripts);
  Values getExtents(mlir::Value container, unsigned first, unsigned count);
  Variable refuseUses(const Place &place, const llvm::Twine &reason);

  Lifter &lifter;
  FoldingBuilder &emit;
  sdf::ProgramOp program;
  llvm::StringMap<TextInput> texts;
};

} // namespace graupel::frontend

#endif
