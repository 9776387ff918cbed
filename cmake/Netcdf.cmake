# Defines graupel_netcdf: the parallel libnetcdf with MPI where both exist, else the serial one.

set(GRAUPEL_ENABLE_MPI AUTO CACHE STRING "Build graupel-run with MPI: ON, OFF or AUTO")
add_library(graupel_netcdf INTERFACE)
set(graupel_have_mpi OFF)

if(GRAUPEL_ENABLE_MPI)
  # Debian keeps the parallel build apart; elsewhere it is the only one.
  set(debian /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/netcdf/mpi)
  find_path(NETCDF_MPI_INCLUDE_DIR netcdf_par.h PATHS ${debian}/include)
  find_library(NETCDF_MPI_LIBRARY NAMES netcdf_mpi netcdf)
  if(EXISTS ${NETCDF_MPI_INCLUDE_DIR}/netcdf_meta.h AND NETCDF_MPI_LIBRARY)
    file(STRINGS ${NETCDF_MPI_INCLUDE_DIR}/netcdf_meta.h parallel REGEX "NC_HAS_PARALLEL4 +1")
    if(parallel)
      find_package(MPI QUIET COMPONENTS C)
      set(graupel_have_mpi ${MPI_C_FOUND})
    endif()
  endif()
  if(NOT graupel_have_mpi)
    unset(NETCDF_MPI_INCLUDE_DIR CACHE)
    unset(NETCDF_MPI_LIBRARY CACHE)
    if(NOT GRAUPEL_ENABLE_MPI STREQUAL "AUTO")
      message(FATAL_ERROR "MPI or a parallel NetCDF-4 was not found. Install libopenmpi-dev and "
                          "libnetcdf-mpi-dev, or set GRAUPEL_ENABLE_MPI=OFF.")
    endif()
  endif()
endif()

if(graupel_have_mpi)
  target_include_directories(graupel_netcdf SYSTEM INTERFACE ${NETCDF_MPI_INCLUDE_DIR})
  target_compile_definitions(graupel_netcdf INTERFACE
    GRAUPEL_HAVE_MPI OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  target_link_libraries(graupel_netcdf INTERFACE ${NETCDF_MPI_LIBRARY} MPI::MPI_C)
else()
  find_path(NETCDF_INCLUDE_DIR netcdf.h)
  find_library(NETCDF_LIBRARY netcdf)
  if(NOT NETCDF_INCLUDE_DIR OR NOT NETCDF_LIBRARY)
    message(FATAL_ERROR "libnetcdf was not found. Install libnetcdf-dev, or add its folder to "
                        "CMAKE_PREFIX_PATH.")
  endif()
  target_include_directories(graupel_netcdf SYSTEM INTERFACE ${NETCDF_INCLUDE_DIR})
  target_link_libraries(graupel_netcdf INTERFACE ${NETCDF_LIBRARY})
endif()
