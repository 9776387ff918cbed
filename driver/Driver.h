// One run of the compiler: load, transform, emit.
#ifndef GRAUPEL_DRIVER_DRIVER_H
#define GRAUPEL_DRIVER_DRIVER_H

#include "frontend/Frontend.h"

namespace graupel {

enum class Emit : uint8_t {
  Mlir,
  Loops,
  Dot,
  Guards,
  Schedule,
  Llvm,
  Asm,
  Shared,
  Static,
  Baseline
};

inline bool isGeneratedLibrary(Emit emit) { return emit == Emit::Shared || emit == Emit::Static; }

/// What graupel-opt's options ask for. An empty text means the default.
struct Request {
  LiftOptions input;                        ///< The sources may also be one .mlir file.
  std::vector<std::string> assumedParallel; ///< Variables or labels of loops.
  std::string precision;
  std::vector<std::string> inSingle; ///< Procedures or lines that compute in f32.
  std::string variant;
  std::string passes; ///< A pass pipeline.
  std::string schedule;
  std::string math;
  std::string target;
  Emit emit = Emit::Mlir;
  std::string fortranCompiler;
  std::string manifest;
  std::string output;
  std::string dependencyFile;
  bool phonyTargets = false; ///< Whether that file has an empty rule for each input.
  bool lineTables = false;
  bool capture = false;  ///< Whether a library can record its calls.
  bool locations = true; ///< Whether printed IR has source lines.
  bool remarks = false;  ///< Whether the built-in schedules say what they could not do.
  bool werror = false;   ///< Whether a warning is an error.
  bool profile = false;  ///< Whether a library also holds what measures it.
};

/// Reports through the context's diagnostics, and writes nothing if it fails.
mlir::LogicalResult compile(const Request &request, mlir::MLIRContext &context);

} // namespace graupel

#endif
