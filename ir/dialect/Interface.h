// How a program's arguments stand for the dummy arguments of its Fortran source.
//
// A program takes only numbers and arrays. Where the source has more (derived types, OPTIONAL,
// CHARACTER, an initialiser), the attribute `sdf.interface` says how to get from one to the other.
#ifndef GRAUPEL_IR_DIALECT_INTERFACE_H
#define GRAUPEL_IR_DIALECT_INTERFACE_H

#include "ir/dialect/Ops.h"

#include <map>

namespace graupel::sdf {

/// One argument of the program, which carries a dummy argument or a part of one.
struct Part {
  std::string argument;
  std::string path;      ///< Such as `%grid%dz`; empty for the dummy itself.
  std::string holder;    ///< "allocatable", "pointer" or empty.
  std::string inquiry;   ///< "present" (or allocated), "lbound", or empty for the value.
  int64_t dimension = 0; ///< Of an "lbound", from 1.
};

struct SourceDummy {
  std::string name;
  std::string intent; ///< "in", "out", "inout", or empty.
  std::string type;   ///< "character", "integer", a derived type, or empty for that of its part.
  std::string module; ///< That defines the derived type.
  int64_t length = 0; ///< Of a character; 0 if assumed.
  bool optional = false;
  bool byValue = false;
  std::vector<Part> parts;
  /// What every successful call leaves in a character, or in an integer of an initialiser.
  std::optional<std::string> text;
  std::optional<int64_t> number;
};

struct SourceProcedure {
  std::string name;
  std::string module;
  std::vector<SourceDummy> dummies;
};

/// A failure that the source reports through its arguments.
struct SourceError {
  std::string message;
  std::string dummy;                    ///< Takes the message.
  std::map<std::string, int64_t> codes; ///< For other dummies.
};

struct Interface {
  /// Its inputs are further arguments of the program, which starts by running it.
  std::optional<SourceProcedure> init;
  SourceProcedure entry;
  std::vector<SourceError> errors;

  /// Without the attribute, each argument is one dummy. Fails if the attribute is malformed.
  static std::optional<Interface> read(ProgramOp program);
  /// Leaves the attribute out where it would say nothing.
  void attach(ProgramOp program) const;
};

} // namespace graupel::sdf

#endif
