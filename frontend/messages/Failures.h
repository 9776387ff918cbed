// The operations that end a call with an error.
#ifndef GRAUPEL_FRONTEND_MESSAGES_FAILURES_H
#define GRAUPEL_FRONTEND_MESSAGES_FAILURES_H

#include "frontend/memory/Memory.h"

namespace graupel::frontend {

class Failures {
public:
  Failures(FoldingBuilder &emit, Path &path, Memory &memory)
      : emit(emit), path(path), memory(memory) {}

  /// While it lives, a failure reports this DO variable.
  class DoScope {
  public:
    DoScope(Failures &failures, const std::string &name, Symbol value) : failures(failures) {
      failures.doVariables.emplace_back(name, std::move(value));
    }
    DoScope(const DoScope &) = delete;
    DoScope &operator=(const DoScope &) = delete;
    ~DoScope() { failures.doVariables.pop_back(); }

  private:
    Failures &failures;
  };

  /// Adds the place in the source, and the values of the DO variables around it.
  void fail(const std::string &message);
  /// Hands the caller the texts and codes in `reply`.
  void failWithReply(const std::string &message, const Values &reply);
  /// The next failure's message starts with this.
  void notePrinted(const std::string &text) { printed += " " + text; }

private:
  FoldingBuilder &emit;
  Path &path;
  Memory &memory;
  std::string printed;
  llvm::SmallVector<std::pair<std::string, Symbol>, 0> doVariables; ///< Outermost first.
};

} // namespace graupel::frontend

#endif
