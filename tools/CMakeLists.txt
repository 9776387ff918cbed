if(GRAUPEL_ENABLE_COMPILER)
  add_executable(graupel-opt graupel-opt.cpp)
  target_link_libraries(graupel-opt PRIVATE graupel_driver)
endif()
