# Compiles the kernels to FOLDER/image, and writes what ptxas says of them to FOLDER/resources.h.
file(MAKE_DIRECTORY ${FOLDER})
separate_arguments(options UNIX_COMMAND ${OPTIONS})
execute_process(
  COMMAND ${NVCC} ${options} -fatbin -Xptxas=-v -I${ROOT} ${CMAKE_CURRENT_LIST_DIR}/kernels.cu
          -o ${FOLDER}/image
  ERROR_VARIABLE report RESULT_VARIABLE failed)
if(failed)
  message(FATAL_ERROR "${report}")
endif()

set(header "#define IMAGE \"${FOLDER}/image\"\n#define OPTIONS \"${OPTIONS}\"\n")
foreach(kernel classify transitions sedimentation)
  if(NOT report MATCHES
     "properties for ${kernel}\n[^\n]* ([0-9]+) bytes spill stores[^\n]*\n[^\n]*Used ([0-9]+) reg")
    message(FATAL_ERROR "ptxas did not report on ${kernel}:\n${report}")
  endif()
  string(APPEND header "#define RESOURCES_${kernel} ${CMAKE_MATCH_2}, ${CMAKE_MATCH_1}, 0\n")
endforeach()
file(WRITE ${FOLDER}/resources.h "${header}")
