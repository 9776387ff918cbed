# What `cmake --install` installs, and the package that `find_package(graupel)` finds there.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

foreach(tool graupel-opt graupel-run)
  if(TARGET ${tool})
    set_target_properties(${tool} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
    install(TARGETS ${tool} COMPONENT ${tool})
  endif()
endforeach()
install(FILES runtime/graupel_abi.h TYPE INCLUDE)

if(GRAUPEL_ENABLE_COMPILER)
  set(kernels ${CMAKE_INSTALL_DATADIR}/graupel/kernels)
  set(package ${CMAKE_INSTALL_DATADIR}/graupel/cmake)
  configure_package_config_file(cmake/graupel-config.cmake.in package/graupel-config.cmake
    INSTALL_DESTINATION ${package} PATH_VARS CMAKE_INSTALL_BINDIR kernels)
  write_basic_package_version_file(package/graupel-config-version.cmake
    COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
  install(DIRECTORY kernels/ DESTINATION ${kernels} COMPONENT graupel-opt)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${package} COMPONENT graupel-opt)
endif()
