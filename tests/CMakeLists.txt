# Debian's own interpreter comes first, because its packages bring NumPy, netCDF4 and pytest.
find_program(GRAUPEL_PYTHON python3 HINTS /usr/bin REQUIRED)

if(GRAUPEL_ENABLE_COMPILER)
  include(Lit.cmake)
endif()
