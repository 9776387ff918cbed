// What the GPU back end hands to the library writer.
#ifndef GRAUPEL_CODEGEN_LIBRARY_GPUCODE_H
#define GRAUPEL_CODEGEN_LIBRARY_GPUCODE_H

#include "codegen/FailureSite.h"

#include <array>

namespace graupel {

/// A kernel, with what the assembler reports for it in the first image.
struct GpuKernel {
  std::string name; ///< Its symbol in every image.
  std::array<uint32_t, 3> block = {1, 1, 1};
  uint32_t registers = 0;   ///< For each thread; on AMD, the vector registers.
  uint32_t spillBytes = 0;  ///< For each thread.
  uint32_t sharedBytes = 0; ///< Static, for each block.
};

struct GpuCode {
  /// The host's half of runtime/guest/gpu/kernel.h, optimised, for the target's processor.
  std::unique_ptr<llvm::Module> host;
  /// Cubins, PTX texts or AMD code objects. A library uses the first that the driver accepts.
  std::vector<std::string> images;
  /// A fallback's kernel, which a library loads only for a call that needs it: PTX, or an AMD code
  /// object. It is empty if there is none.
  std::string fallbackImage;
  unsigned fallback = 0;             ///< That kernel's number.
  std::vector<GpuKernel> kernels;    ///< As graupel_rt_launch numbers them.
  std::vector<FailureSite> failures; ///< As the failure word numbers them.
  unsigned failureValues = 0;        ///< The most that a failure reports, with its iteration.
  unsigned replyValues = 0;          ///< Of an sdf.reply that runs on the device.

  /// Whether every kernel takes the failure word's address and the launch's number.
  bool reports() const { return !failures.empty() || replyValues > 0; }
};

} // namespace graupel

#endif
