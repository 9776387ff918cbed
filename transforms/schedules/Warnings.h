// Says what will be slow in a scheduled program.
#ifndef GRAUPEL_TRANSFORMS_SCHEDULES_WARNINGS_H
#define GRAUPEL_TRANSFORMS_SCHEDULES_WARNINGS_H

#include "transforms/schedules/Schedules.h"

namespace graupel::sdf {

/// Warns about sequential columns, parallel work that starts again on each level, and loops that
/// one thread or one block of a GPU runs. Each cause gets one warning. With `keepsLoopOrder`, a CPU
/// is expected to start its threads on each level.
void warnAboutSlowLoops(ProgramOp program, const Processor &processor, bool keepsLoopOrder);

} // namespace graupel::sdf

#endif
