// The contents of a graupel_profile.
#ifndef GRAUPEL_CODEGEN_LIBRARY_PROFILE_H
#define GRAUPEL_CODEGEN_LIBRARY_PROFILE_H

#include <string>

namespace graupel {

/// Each probe is the bytes of a library, or empty.
struct Profile {
  std::string notes;
  std::string source, single, phases, work;
};

} // namespace graupel

#endif
