// The data and the exported functions by which a library describes itself.
#ifndef GRAUPEL_CODEGEN_LIBRARY_DESCRIPTION_H
#define GRAUPEL_CODEGEN_LIBRARY_DESCRIPTION_H

#include "codegen/Target.h"
#include "codegen/library/Columns.h"
#include "codegen/library/GpuCode.h"
#include "codegen/library/Profile.h"
#include "codegen/library/Signature.h"

namespace graupel {

/// What graupel_library and graupel_needs hold, beyond the signature.
struct Description {
  /// The code for one processor.
  struct Build {
    Target target;
    std::string schedule;
  };
  const Target &target() const { return builds.front().target; }

  std::vector<Build> builds; ///< The least capable first.
  std::string kind;
  std::string math;
  std::string droppedGuards;
  bool flushSubnormals = false;
  bool contiguous = false;
  bool captures = false;
  std::string notes;
  const GpuCode *gpu = nullptr; ///< All but its host code.
  Columns columns;
  const Profile *profile = nullptr;
  std::vector<Dummy> kept;   ///< The arguments that the set-up computes.
  std::vector<int32_t> uses; ///< Of each of the others: graupel_use, ORed.
};

/// Defines the data of runtime/guest/description.h and the NAME_graupel_* functions, which run on
/// any processor of the architecture.
void addDescription(llvm::Module &module, const Signature &signature,
                    const Description &description);

} // namespace graupel

#endif
