cmake_minimum_required(VERSION 3.22)
project(host LANGUAGES C)

find_package(graupel 0.1 REQUIRED)
graupel_add_library(shift SOURCES shift.f90 DEFINITIONS OFFSET=${OFFSET}
  INCLUDE_DIRECTORIES include OPTIONS --math=strict)

add_executable(host host.c)
target_link_libraries(host PRIVATE shift)
