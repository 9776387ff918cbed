// Runs Flang's HLFIR symbolically, and emits sdf for what cannot be known before run time.
#ifndef GRAUPEL_FRONTEND_LIFTER_H
#define GRAUPEL_FRONTEND_LIFTER_H

#include "frontend/Guards.h"
#include "frontend/Hlfir.h"
#include "frontend/ModuleVariables.h"
#include "frontend/Texts.h"

#include "mlir/IR/Dominance.h"

#include <unordered_map>

namespace graupel::frontend {

/// A procedure that stays a function. The lists hold positions of dummy arguments.
struct ScalarFunction {
  mlir::func::FuncOp function;
  llvm::SmallVector<unsigned> inputs;
  llvm::SmallVector<unsigned> outputs; ///< They follow the procedure's own result.
};

class ErrorExits;

struct Refusal {
  mlir::Location loc;
  std::string message;
};

/// What the lifters of one program and its functions share.
struct Compilation {
  const LiftOptions &options;
  const Sources &sources;
  mlir::ModuleOp module;
  Guards &guards;
  ModuleVariables &variables;
  PhraseBook &phrases;
  mlir::DominanceInfo dominance;
  /// Holds a null function for a procedure that must be inlined.
  std::map<mlir::Operation *, ScalarFunction> functions;
  llvm::SmallVector<mlir::Operation *> callStack;
  llvm::SmallVector<Refusal> warnings;

  /// Whether the user has said this of calls of the procedure.
  bool ignores(llvm::StringRef name) const;
  bool failsAt(llvm::StringRef name) const;
};

/// The sdf type of a Fortran scalar type, or null if it has none.
mlir::Type getScalarType(mlir::Type type);

/// The declaration of a dummy argument, or null.
hlfir::DeclareOp findDeclaration(mlir::func::FuncOp procedure, unsigned position);

inline bool hasAttribute(hlfir::DeclareOp declaration, fir::FortranVariableFlagsEnum attribute) {
  auto attributes = declaration.getFortranAttrs();
  return attributes && bitEnumContainsAny(*attributes, attribute);
}

/// `file:line:column`, without folders.
mlir::Location shorten(mlir::Location loc);

/// Lifts one program or function. Calls are inlined by running the callee in a frame of its own.
class Lifter {
public:
  Lifter(Compilation &compilation, mlir::Block *body, mlir::Location loc)
      : compilation(compilation), emit(body, shorten(loc)), texts(*this, compilation.phrases),
        here(loc) {}

  // Lifter.cpp: values, facts and refusals.
  /// Runs a procedure on these actual arguments, and returns its result.
  Symbol runProcedure(mlir::func::FuncOp procedure, llvm::ArrayRef<Symbol> actuals);
  void moveTo(mlir::Location loc);
  /// Records a refusal of the current statement.
  Opaque refuse(const llvm::Twine &message);
  bool isDead() const { return dead; }
  llvm::ArrayRef<Refusal> getRefusals() const { return refusals; }
  void remember(const Slot &slot, Symbol contents);
  std::shared_ptr<const Symbol> recall(const Slot &slot);
  /// The known value of a scalar, or null. Unlike `recall`, the IR does not come to rely on it.
  mlir::Value peek(Object &object) const;
  /// A time that is later than all before.
  unsigned tick() { return ++clock; }

  // Loops.cpp
  /// Has each loop lifted again that was begun between these times. Returns whether there is one.
  bool retryLoops(unsigned after, unsigned upTo);

  // Branches.cpp
  void when(mlir::Value condition, llvm::function_ref<void()> body);

  // Runtime.cpp
  void failWithReply(const std::string &message, const Values &reply);

  // Copies.cpp
  /// A new variable with the value of `original`, down to its allocatable components.
  Variable duplicate(const Variable &original, mlir::Type type);

  // Variables.cpp
  Object *newObject(Object::Kind kind, llvm::StringRef name);
  /// New storage for values of a Fortran or sdf type.
  Variable allocate(llvm::StringRef name, mlir::Type element, const Values &extents);
  Variable viewAll(Object *object, const Values &extents);
  mlir::Value read(const Variable &variable, llvm::ArrayRef<mlir::Value> places = {});
  void write(mlir::Value value, const Variable &variable, llvm::ArrayRef<mlir::Value> places = {});
  Values getStaticExtents(mlir::Type type);

  // Globals.cpp
  /// Gives the module variables storage, so that an initialiser can set them.
  void createModuleVariables();
  /// From here on, those that were set are read-only, and the rest are refused.
  void sealModuleVariables();
  /// From here on, this is what the variable stands for.
  void bindGlobal(fir::GlobalOp global, Symbol symbol) { globals[global] = std::move(symbol); }

  Compilation &compilation;
  Emitter emit;
  Texts texts;
  ErrorExits *errorExits = nullptr; ///< Null in a function.

private:
  /// An output statement in progress.
  struct Output {
    std::optional<Variable> unit;      ///< Where it goes, if not to a file.
    std::optional<std::string> format; ///< Empty if list-directed; none if it cannot be repeated.
    llvm::SmallVector<Text, 0> items;
    mlir::Block *home = nullptr; ///< Where in the IR it began.
    bool precedesStop = false;
  };
  /// One call of a procedure.
  struct Frame {
    std::unordered_map<const void *, Symbol> symbols; ///< Its references are stable.
    llvm::SmallPtrSet<mlir::Operation *, 8> skipped;
    Symbol result;
    std::optional<Variable> sharedResult; ///< Where several blocks return a scalar.
    Output output;
    Shape allocating; ///< The bounds that the current ALLOCATE has given so far.
    Object *forallTarget = nullptr;
    bool isMasked = false; ///< A part of a WHERE is being run, which only its mask may evaluate.
    /// For each array constructor in progress: its result, and how many elements that has.
    std::map<Object *, std::pair<Variable, Variable>> constructors;
  };
  /// A loop whose body is being run, on the guess that it changes no fact that it uses.
  struct Attempt {
    unsigned start = 0;
    bool canUnroll = false;
    bool mustUnroll = false;
    bool mustRetry = false;
    std::set<Slot> used;
  };
  struct Range {
    std::string name;
    mlir::Value first, last, step;
  };
  /// The blocks of a loop in Flang's unstructured form, by their place in the procedure.
  struct Span {
    size_t first, last;
  };
  struct FlowGraph;
  using Body = llvm::function_ref<Exits()>;
  using IndexedBody = llvm::function_ref<Exits(mlir::Value)>;

  // Lifter.cpp
  const Symbol &get(mlir::Value value);
  void set(mlir::Value value, Symbol symbol);
  /// These refuse a symbol of another kind.
  mlir::Value getScalar(const Symbol &symbol, mlir::Type type);
  mlir::Value getScalar(mlir::Value value);
  mlir::Value getIndex(mlir::Value value);
  std::optional<Variable> getVariable(const Symbol &symbol);
  void refuseUse(const Symbol &symbol);
  void runOperations(mlir::Block &block);
  void run(mlir::Operation *op);
  Symbol evaluate(mlir::Operation *op);

  // Scalars.cpp
  Symbol compute(mlir::Operation *op);
  Symbol convert(fir::ConvertOp op);
  Symbol select(mlir::arith::SelectOp op);
  std::optional<Symbol> callMathLibrary(llvm::StringRef name, fir::CallOp op);

  // Variables.cpp
  Object *createObject(const std::string &name, mlir::Type type, const Values &extents);
  Symbol allocate(mlir::Operation *op, mlir::Type type, mlir::ValueRange extents);
  std::optional<Slot> getSlot(const Variable &variable);
  Symbol load(const Symbol &address);
  void store(const Symbol &value, const Symbol &address);
  Symbol declare(hlfir::DeclareOp op);
  mlir::Value isPresent(const Symbol &symbol);
  void nullify(const Variable &descriptors);

  // Views.cpp
  Variable getElement(const Variable &array, const Values &places);
  Variable getComponent(const Variable &record, unsigned field, const Values &extents);
  Symbol designate(hlfir::DesignateOp op);
  Symbol getCoordinate(fir::CoordinateOp op);
  Variable getSection(const Variable &array, mlir::ValueRange subscripts,
                      llvm::ArrayRef<bool> triplets);
  Symbol applyShape(const Symbol &base, mlir::Value shape);
  Variable reshape(const Variable &actual, const Values &extents);
  mlir::Value linearize(llvm::ArrayRef<mlir::Value> places, llvm::ArrayRef<mlir::Value> extents);
  Values delinearize(mlir::Value offset, llvm::ArrayRef<mlir::Value> extents);
  void describe(fir::BoxDimsOp op);

  // Globals.cpp
  Symbol addressOf(fir::AddrOfOp op);
  Symbol liftConstant(fir::GlobalOp global);
  Object *createConstant(fir::GlobalOp global, const std::string &name, mlir::Type type,
                         llvm::SmallVector<unsigned> path, llvm::SmallVector<int64_t> shape);
  void initializeRecord(const Variable &record, fir::RecordType type, mlir::Operation *user);

  // Arrays.cpp
  std::optional<Expression> getExpression(const Symbol &symbol);
  void forEach(llvm::StringRef name, const Values &extents, const Values &origins,
               llvm::function_ref<void(llvm::ArrayRef<mlir::Value>)> body);
  Symbol defineElemental(hlfir::ElementalOp op);
  Symbol materialize(const Symbol &value, llvm::StringRef name = "tmp");
  void assign(const Symbol &value, const Variable &target, const Expression *mask = nullptr);
  void assignRecord(const Variable &value, const Variable &target);
  void assign(hlfir::AssignOp op);
  Symbol runYielding(mlir::Region &region);
  void runWhere(mlir::Region &maskRegion, mlir::Region &body, const Expression *outer);
  void runMaskedAssignment(hlfir::RegionAssignOp op, const Expression *mask);
  void runForall(hlfir::ForallOp op);
  void runForallLevel(llvm::ArrayRef<mlir::Operation *> nest);

  // Copies.cpp
  void copyInto(const Variable &copy, const Variable &original, mlir::Type type);
  Symbol takeValue(hlfir::AsExprOp op);
  Variable pinSubscripts(const Variable &target, const Expression *mask);
  mlir::Value takeSnapshot(Object &object);

  // Intrinsics.cpp
  std::optional<Symbol> transform(mlir::Operation *op);
  Symbol reduce(mlir::Operation *op, mlir::Value array, mlir::Value dimension, mlir::Value mask);
  mlir::Value reduceAll(mlir::Operation *op, const Expression &values, const Expression *mask);
  Values locateExtremum(mlir::Operation *op, const Expression &values, const Expression *mask);
  Symbol multiplyArrays(mlir::Operation *op);
  Symbol rearrange(mlir::Operation *op);
  std::optional<Symbol> callArrayIntrinsic(llvm::StringRef name, fir::CallOp op);
  Symbol spread(fir::CallOp op);
  Symbol inquire(llvm::StringRef name, fir::CallOp op);
  Symbol construct(llvm::StringRef name, fir::CallOp op);

  // Branches.cpp
  Exits leave(mlir::Block *target);
  void resume(Exits exits);
  Exits branch(mlir::Value condition, Body whenTrue, Body whenFalse);
  Exits branchOn(mlir::Operation *op, Body whenTrue, Body whenFalse);
  Exits follow(Exits exits, mlir::Block *target, Body body);
  void forgetInner(Exits &exits, mlir::Operation *op, unsigned start);
  void runIf(fir::IfOp op);
  void selectOptional(fir::IfOp op);

  // FlowGraph.cpp
  void runGraph(mlir::Region &region);
  Exits runDominated(FlowGraph &graph, mlir::Block *root, Span span);
  Exits enter(FlowGraph &graph, mlir::Block *block, Span span);
  Exits followDominated(FlowGraph &graph, mlir::Block *root, Span span, Exits exits);
  Exits runBlock(FlowGraph &graph, mlir::Block *block, Span span);
  Exits jump(FlowGraph &graph, mlir::Block *target, Span span);
  Exits runCases(FlowGraph &graph, fir::SelectCaseOp op, unsigned first, Span span);
  Exits runGraphLoop(FlowGraph &graph, mlir::Block *header, Span span);

  // Loops.cpp
  std::optional<Exits> settle(mlir::Block *again, bool canUnroll, Body attempt);
  Exits runCounted(const Range &range, mlir::Block *again, IndexedBody body);
  Exits unroll(const Range &range, mlir::Block *again, IndexedBody body);
  Exits stopAtExits(graupel::sdf::ScanOp scan, Exits exits, mlir::Block *again);
  Exits runWhile(mlir::Block *again, Body body);
  void loop(const Range &range, llvm::function_ref<void(mlir::Value)> body);
  void runDo(fir::DoLoopOp op);
  void runConcurrent(fir::DoConcurrentLoopOp op, unsigned dimensions);
  mlir::Value getFinalValue(const Range &range);
  bool mayUnroll(const Range &range);

  // Calls.cpp
  Symbol call(fir::CallOp op);
  const ScalarFunction &getScalarFunction(mlir::func::FuncOp procedure);
  ScalarFunction liftFunction(mlir::func::FuncOp procedure, mlir::func::FuncOp function);
  std::optional<Symbol> callFunction(const ScalarFunction &callee, llvm::ArrayRef<Symbol> actuals);

  // Runtime.cpp
  Symbol callRuntime(llvm::StringRef name, fir::CallOp op);
  Symbol transferOutput(llvm::StringRef name, fir::CallOp op);
  void endOutput();
  Symbol allocateAtRunTime(llvm::StringRef name, fir::CallOp op);
  void fail(const std::string &message);

  mlir::Location here; ///< With the file's whole path, for messages.
  Frame *frame = nullptr;
  Facts facts;
  bool dead = false; ///< No run gets here.
  unsigned clock = 0;
  std::string printed; ///< On the way to a failure.
  /// The source's DO variables in progress, outermost first.
  llvm::SmallVector<std::pair<std::string, Symbol>, 0> doVariables;
  llvm::SmallVector<Attempt *> attempts;
  std::deque<Object> objects;
  llvm::DenseMap<mlir::Operation *, Symbol> globals;
  llvm::SmallVector<Refusal> refusals;
};

} // namespace graupel::frontend

#endif
