# The graupel package. build/python holds it ready to import; a wheel gets the component `python`.

if(NOT SKBUILD)
  # Debian's own interpreter comes first, because its packages bring NumPy and xarray.
  find_program(Python_EXECUTABLE python3 HINTS /usr/bin)
endif()
find_package(Python 3.11 QUIET COMPONENTS Interpreter Development.Module)
if(Python_FOUND)
  find_package(pybind11 2.10 CONFIG QUIET)
endif()
find_path(DLPACK_INCLUDE_DIR dlpack/dlpack.h)
if(NOT pybind11_FOUND OR NOT DLPACK_INCLUDE_DIR)
  if(GRAUPEL_ENABLE_PYTHON STREQUAL "AUTO")
    return()
  endif()
  message(FATAL_ERROR "The Python package needs Python 3.11, pybind11 and dlpack.h. Install "
                      "python3-dev, pybind11-dev and libdlpack-dev, or set GRAUPEL_ENABLE_PYTHON=OFF.")
endif()

set(interpreter ${Python_EXECUTABLE})
if(GRAUPEL_SANITIZE)
  find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development)
  add_executable(python-sanitized native/SanitizedInterpreter.cpp)
  target_link_libraries(python-sanitized PRIVATE Python::Python)
  set(interpreter ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/python-sanitized)
endif()
# The interpreter that can import the package. It is unset where there is no package.
set(graupel_interpreter ${interpreter} PARENT_SCOPE)

set(package ${CMAKE_CURRENT_BINARY_DIR}/graupel)
add_custom_target(graupel-python ALL)
add_dependencies(graupel-python graupel-run)

function(graupel_python_module name)
  Python_add_library(${name} MODULE WITH_SOABI ${ARGN})
  target_link_libraries(${name} PRIVATE pybind11::headers)
  target_link_options(${name} PRIVATE LINKER:--as-needed LINKER:--exclude-libs,ALL)
  if(CMAKE_EXE_LINKER_FLAGS MATCHES "-fuse-ld=[a-z]+")
    target_link_options(${name} PRIVATE ${CMAKE_MATCH_0})
  endif()
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package}
    CXX_VISIBILITY_PRESET hidden INSTALL_RPATH_USE_LINK_PATH ON)
  add_dependencies(graupel-python ${name})
  install(TARGETS ${name} DESTINATION graupel COMPONENT python EXCLUDE_FROM_ALL)
endfunction()

graupel_python_module(_runtime native/Arguments.cpp native/Datasets.cpp native/Runtime.cpp)
target_include_directories(_runtime SYSTEM PRIVATE ${DLPACK_INCLUDE_DIR})
target_link_libraries(_runtime PRIVATE graupel_runtime)
target_compile_options(_runtime PRIVATE -O1)

if(GRAUPEL_ENABLE_COMPILER)
  graupel_python_module(_compiler native/Compiler.cpp)
  target_link_libraries(_compiler PRIVATE graupel_driver)
  add_dependencies(graupel-python graupel-opt)

  set(definitions ${PROJECT_SOURCE_DIR}/transforms/Passes.td)
  add_custom_command(OUTPUT ${package}/_passes.py
    COMMAND ${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/generate_passes.py
            ${LLVM_TOOLS_BINARY_DIR} ${definitions} ${package}/_passes.py ${MLIR_INCLUDE_DIRS}
    DEPENDS generate_passes.py ${definitions} VERBATIM)
  target_sources(graupel-python PRIVATE ${package}/_passes.py)
  install(FILES ${package}/_passes.py DESTINATION graupel COMPONENT python EXCLUDE_FROM_ALL)
endif()

# Links, so that an edit needs no build.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/graupel
  graupel/*.py graupel/*.pyi graupel/py.typed)
foreach(source ${sources})
  get_filename_component(folder ${source} DIRECTORY)
  file(MAKE_DIRECTORY ${package}/${folder})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/graupel/${source} ${package}/${source} SYMBOLIC)
endforeach()
file(CREATE_LINK ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${package}/bin SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/kernels ${package}/kernels SYMBOLIC)
file(GENERATE OUTPUT ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/graupel CONTENT
"#!${interpreter}
import pathlib, sys
sys.path[0] = str(pathlib.Path(__file__).resolve().parents[1] / 'python')
from graupel.cli import main
sys.exit(main())
" FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ
  WORLD_EXECUTE)

install(DIRECTORY ${PROJECT_SOURCE_DIR}/kernels DESTINATION graupel COMPONENT python EXCLUDE_FROM_ALL)
foreach(tool graupel-opt graupel-run)
  if(TARGET ${tool})
    install(TARGETS ${tool} DESTINATION graupel/bin COMPONENT python EXCLUDE_FROM_ALL)
  endif()
endforeach()
