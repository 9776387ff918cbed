target_sources(graupel_frontend PRIVATE
  Flang.cpp
  Sources.cpp)
