// Errors that a procedure returns through its arguments: a message, and a code other than 0.
//
// Texts and codes are ordinary values, and the call fails at its very end if it returns such a
// pair. That alone would make sequential every loop that an error can leave. So the program is
// lifted twice. The first time is a survey: it finds the blocks of the source from which every path
// returns one and the same error. The second time, the call fails right at the end of those blocks.
#ifndef GRAUPEL_FRONTEND_MESSAGES_ERROREXITS_H
#define GRAUPEL_FRONTEND_MESSAGES_ERROREXITS_H

#include "frontend/messages/ErrorPlan.h"

namespace graupel::frontend {

class Lifter;

class ErrorExits {
public:
  /// Without a plan, this lift is a survey.
  ErrorExits(Lifter &lifter, const ErrorPlan *plan) : lifter(lifter), plan(plan), scopes(1) {}

  // The lifter reports its course.
  void noteObject(Object &object, mlir::Location declaration);
  /// Notes an object that belongs to the same variable as `model`.
  void noteSibling(Object &object, Object &model);
  void noteWrite(Object &object, mlir::Value value, bool isScalar);
  void noteMessage();
  void enterCall(mlir::Operation *call);
  void leaveCall();
  void enterBlock();
  /// Fails here if the plan says so.
  void leaveBlock(mlir::Block &block);

  /// These stand around the run of the entry or of an initialiser.
  void begin(Outputs returned);
  void end();

  /// Ends the lift. Returns what a survey has found, or else nothing.
  ErrorPlan finish(sdf::ProgramOp program);

  /// The phrases that the entry's reply may give a text.
  llvm::ArrayRef<unsigned> getReplied(Object &text) { return replied[&text].getArrayRef(); }

private:
  Object *find(const ErrorPlan::Key &key) const;
  ErrorPlan::Site getSite(mlir::Block &block) const;
  mlir::Operation *addMarker(int64_t number);
  mlir::Value evaluate(const ErrorPlan::Term &term);
  void addField(Values &reply, size_t position, const Text &text);
  void fail(const std::string &message, const Values &reply);
  void takeExit(const ErrorPlan::Exit &exit);
  void failIfRaised();

  Lifter &lifter;
  const ErrorPlan *plan;
  std::vector<const void *> calls;
  /// The scalars of each call in progress.
  std::vector<std::map<ErrorPlan::Key, Object *>> scopes;
  llvm::DenseMap<Object *, ErrorPlan::Key> keys;
  /// The blocks of the source in progress, and where in the IR each began.
  std::vector<std::pair<BlockEnd, mlir::Block *>> blocks;
  std::vector<Outputs> procedures;
  bool isSurveying = false; ///< The current procedure has outputs that could hold an error.
  std::vector<Survey> surveys;
  std::map<Object *, llvm::SetVector<unsigned>> replied;
};

} // namespace graupel::frontend

#endif
