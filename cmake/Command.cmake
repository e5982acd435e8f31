# The `warpfence` command: a launcher in the build folder's bin/, and the rules that install another.

# Writes a launcher to `file`. It will run in `folder`, and finds the rest from there.
function(warpfence_write_launcher file folder)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "PYTHON;PLUGIN;INCLUDE;RULES" "")
  foreach(part python plugin include rules)
    string(TOUPPER ${part} keyword)
    cmake_path(RELATIVE_PATH arg_${keyword} BASE_DIRECTORY "${folder}" OUTPUT_VARIABLE command_${part})
  endforeach()
  configure_file(cmake/package/warpfence.in "${file}" @ONLY)
endfunction()

file(REAL_PATH "${PROJECT_SOURCE_DIR}" real_source)
file(REAL_PATH "${PROJECT_BINARY_DIR}" real_build)
warpfence_write_launcher("${PROJECT_BINARY_DIR}/bin/warpfence" "${real_build}/bin"
  PYTHON "${real_source}/tools" PLUGIN "${real_build}/libwarpfence.so"
  INCLUDE "${real_source}/include" RULES "${real_source}/docs/findings.md")

if(NOT WARPFENCE_INSTALL)
  return()
endif()

set(data "${CMAKE_INSTALL_FULL_DATADIR}/warpfence")
warpfence_write_launcher("${PROJECT_BINARY_DIR}/package/warpfence" "${CMAKE_INSTALL_FULL_BINDIR}"
  PYTHON "${data}" PLUGIN "${CMAKE_INSTALL_FULL_LIBDIR}/libwarpfence.so"
  INCLUDE "${CMAKE_INSTALL_FULL_INCLUDEDIR}" RULES "${data}/findings.md")
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_BINDIR BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}" OUTPUT_VARIABLE bindir)
cmake_path(RELATIVE_PATH data BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}")
install(PROGRAMS "${PROJECT_BINARY_DIR}/package/warpfence" DESTINATION "${bindir}")
install(DIRECTORY tools/warpfence DESTINATION "${data}" PATTERN __pycache__ EXCLUDE)
# The help of the rules. The copy among the documents is often left out of containers.
install(FILES docs/findings.md DESTINATION "${data}")
