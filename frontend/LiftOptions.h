// What to lift, and how to read it.
#ifndef GRAUPEL_FRONTEND_LIFTOPTIONS_H
#define GRAUPEL_FRONTEND_LIFTOPTIONS_H

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace graupel {

/// Who owns the public module variables.
enum class ModuleState : uint8_t {
  Unstated, ///< The library if there is an initialiser, with a warning for each; else they are
            ///< refused.
  Host,
  Library
};

struct LiftOptions {
  std::vector<std::string> sources; ///< In any order.
  std::vector<std::string> defines; ///< NAME or NAME=VALUE.
  std::vector<std::string> includeDirs;
  std::vector<std::string> sourceDirs;  ///< Searched, in this order, for what the sources lack.
  std::string compileCommands;          ///< A compile_commands.json, searched before those.
  std::optional<std::string> hostFlags; ///< The host's Fortran flags, quoted as for a shell.
  std::string hostCompiler;             ///< Its compiler's command. Empty means gfortran.
  bool widensReals = false;             ///< Whether the program will be converted to f64.
  std::string entry;                    ///< May be empty where there is one candidate.
  std::vector<std::string> guards;      ///< NAME=[!]WHERE.
  std::vector<std::string> inits;       ///< The procedures that set module variables, in order.
  ModuleState moduleState = ModuleState::Unstated;
  std::vector<std::string> ignoredCalls; ///< Procedures whose calls are left out.
  std::vector<std::string> failingCalls; ///< Procedures whose calls end the run with an error.
  /// If set, it receives the sources, included files and databases on which the result depends.
  std::vector<std::string> *filesRead = nullptr;
};

} // namespace graupel

#endif
