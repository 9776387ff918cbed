foreach(name FortranParser FortranSupport)
  find_library(GRAUPEL_${name}_LIBRARY ${name} PATHS ${LLVM_LIBRARY_DIRS} NO_DEFAULT_PATH REQUIRED)
endforeach()

# These know Fortran's text, and nothing of MLIR.
add_library(graupel_sources STATIC
  Absences.cpp
  Cache.cpp
  CompileCommands.cpp
  Definitions.cpp
  Dialects.cpp
  Excerpter.cpp
  Flang.cpp
  HostCompiler.cpp
  HostFlags.cpp
  Listing.cpp
  Markers.cpp
  Needs.cpp
  Outline.cpp
  Outliner.cpp
  Reading.cpp
  Scopes.cpp
  StandardNames.cpp
  Tree.cpp)
target_link_libraries(graupel_sources PRIVATE graupel_ir
  ${GRAUPEL_FortranParser_LIBRARY} ${GRAUPEL_FortranSupport_LIBRARY})

target_sources(graupel_frontend PRIVATE Slice.cpp Sources.cpp)
target_link_libraries(graupel_frontend PRIVATE graupel_sources)
