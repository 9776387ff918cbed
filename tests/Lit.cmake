# The lit suites: one CTest test for each folder, and build/bin/graupel-lit to run any part.

# Where LLVM does not bring lit, the interpreter's own package is used.
set(lit_package ${GRAUPEL_LLVM_PREFIX}/utils/lit)

file(CONFIGURE OUTPUT lit.site.cfg.py @ONLY CONTENT [[
config.bin = r"@CMAKE_RUNTIME_OUTPUT_DIRECTORY@"
config.llvm_bin = r"@LLVM_TOOLS_BINARY_DIR@"
config.python = r"@GRAUPEL_PYTHON@"
config.test_exec_root = r"@CMAKE_CURRENT_BINARY_DIR@"
lit_config.load_config(config, r"@CMAKE_CURRENT_SOURCE_DIR@/lit.cfg.py")
]])

file(CONFIGURE OUTPUT ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/graupel-lit @ONLY CONTENT [[
#!@GRAUPEL_PYTHON@
import os, sys
sys.path.insert(0, r"@lit_package@")
from lit.main import main
config = os.path.realpath(r"@CMAKE_CURRENT_SOURCE_DIR@/lit.cfg.py")
if __name__ == "__main__":
    main({"config_map": {config: r"@CMAKE_CURRENT_BINARY_DIR@/lit.site.cfg.py"}})
]])
file(CHMOD ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/graupel-lit PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

foreach(suite codegen driver frontend ir state transforms)
  add_test(NAME lit.${suite}
    COMMAND ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/graupel-lit -sv --no-progress-bar
            ${CMAKE_CURRENT_SOURCE_DIR}/${suite})
endforeach()
