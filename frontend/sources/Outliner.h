// Collects an outline's pieces while a parse tree is walked.
#ifndef GRAUPEL_FRONTEND_SOURCES_OUTLINER_H
#define GRAUPEL_FRONTEND_SOURCES_OUTLINER_H

#include "frontend/sources/Outline.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringSet.h"

namespace graupel::frontend {

/// Knows nothing of Flang's node types, whose walk takes long to compile. Every StringRef that it
/// is given lies in the text.
class Outliner {
public:
  /// What a name outside any expression does in the current statement.
  enum class Names : uint8_t { AreMentioned, AreDeclared, StartParts };

  explicit Outliner(llvm::StringRef text) : text(text) { open(Piece::Kind::Frame); }
  Outline finish();

  Span locate(llvm::StringRef source) const;
  Piece &getOpen(unsigned outward = 0) { return pieces[pieces.size() - 1 - outward]; }
  /// The open piece, or its latest part.
  Piece &getCurrent();

  /// A flat piece takes the mentions of its statements, which become no pieces.
  bool open(Piece::Kind kind, uint32_t traits = 0, bool flat = false);
  void close(bool flat = false);
  bool openStatement(llvm::StringRef source, std::optional<uint64_t> label);
  void closeStatement();
  /// Sets the open statement's kind.
  bool classify(Piece::Kind kind, uint32_t traits = 0, Names names = Names::AreMentioned);
  bool mark(uint32_t traits);

  void nameUnit(llvm::StringRef name);
  Piece &addPart(llvm::StringRef source, std::string declared);
  void declare(Piece &piece, llvm::StringRef name);
  void skip(llvm::StringRef name) { prepare(name).name = "-"; }
  /// The mention that the name at this place will become, for its context to describe.
  Mention &prepare(llvm::StringRef source) { return prepared[locate(source).begin]; }
  void visitName(llvm::StringRef name);
  void visitReal(llvm::StringRef digits);

  unsigned expressionDepth = 0;
  Outline outline;

private:
  llvm::StringRef text;
  std::vector<Piece> pieces; ///< Those that are open, the innermost last.
  unsigned flatDepth = 0;
  Names names = Names::AreMentioned;
  llvm::DenseMap<size_t, Mention> prepared;
  llvm::StringSet<> constructNames;
};

} // namespace graupel::frontend

#endif
