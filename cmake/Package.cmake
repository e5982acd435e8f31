# What users link, whether from an installed copy or through FetchContent, and the rules that install it.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# Relative even if the user gave absolute folders, so that the package can be moved.
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}" OUTPUT_VARIABLE libdir)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}"
  OUTPUT_VARIABLE includedir)

# Sets `result` to the flags that run the plugin at `path`. The file `stamp` changes when the plugin does.
function(warpfence_user_flags result path stamp)
  set(${result}
    "-fpass-plugin=${path}"
    # Lists it in the object's depfile, so that a new plugin recompiles its users.
    "-Xclang=-fdepfile-entry=${stamp}"
    # warpfence has no remarks of this kind, but asking for them makes clang track source lines, and
    # unlike -gline-tables-only it adds nothing to the output.
    -Rpass-analysis=warpfence
    PARENT_SCOPE)
endfunction()

add_library(warpfence_headers INTERFACE)
add_library(warpfence::headers ALIAS warpfence_headers)
set_target_properties(warpfence_headers PROPERTIES EXPORT_NAME headers)
target_include_directories(warpfence_headers INTERFACE
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${includedir}>")

# Ninja compiles a target's sources before the libraries that it depends on are linked, but after its custom
# targets. It also knows only a custom command's output by the absolute path that a depfile gives.
set(stamp "${PROJECT_BINARY_DIR}/linked$<CONFIG>.stamp")
add_custom_command(OUTPUT "${stamp}" COMMAND "${CMAKE_COMMAND}" -E touch "${stamp}" DEPENDS warpfence VERBATIM)
add_custom_target(warpfence_linked DEPENDS "${stamp}")

add_library(warpfence_plugin INTERFACE)
add_library(warpfence::plugin ALIAS warpfence_plugin)
set_target_properties(warpfence_plugin PROPERTIES EXPORT_NAME plugin)
add_dependencies(warpfence_plugin warpfence_linked)
set(installed "$<INSTALL_PREFIX>/${libdir}/libwarpfence.so")
warpfence_user_flags(flags "$<BUILD_INTERFACE:$<TARGET_FILE:warpfence>>$<INSTALL_INTERFACE:${installed}>"
  "$<BUILD_INTERFACE:${stamp}>$<INSTALL_INTERFACE:${installed}>")
list(TRANSFORM flags REPLACE ".+" "$<$<COMPILE_LANGUAGE:CUDA>:\\0>")
target_compile_options(warpfence_plugin INTERFACE ${flags})
target_link_libraries(warpfence_plugin INTERFACE warpfence_headers)

set(package "${PROJECT_BINARY_DIR}/package")
configure_file(cmake/package/clang-cuda.cmake.in "${package}/clang-cuda.cmake" @ONLY)
configure_file(cmake/package/WarpfenceCuda.cmake "${package}" COPYONLY)
include(cmake/package/WarpfenceCommands.cmake)
_warpfence_start("${package}" ${WARPFENCE_LLVM_MAJOR})
include(cmake/Command.cmake)

if(NOT WARPFENCE_INSTALL)
  return()
endif()

set(package_destination "${libdir}/cmake/warpfence")
configure_package_config_file(cmake/package/warpfenceConfig.cmake.in "${package}/warpfenceConfig.cmake"
  INSTALL_DESTINATION "${package_destination}")
write_basic_package_version_file("${package}/warpfenceConfigVersion.cmake" COMPATIBILITY SameMajorVersion)

string(REGEX REPLACE "[^/]+" ".." prefix_from_pkgconfig "${libdir}/pkgconfig")
warpfence_user_flags(pkgconfig_flags "\${plugin}" "\${plugin}")
list(JOIN pkgconfig_flags " " pkgconfig_flags)
configure_file(cmake/package/warpfence.pc.in "${package}/warpfence.pc" @ONLY)

install(TARGETS warpfence LIBRARY DESTINATION "${libdir}")
install(TARGETS warpfence_headers warpfence_plugin EXPORT warpfenceTargets)
install(EXPORT warpfenceTargets NAMESPACE warpfence:: DESTINATION "${package_destination}")
install(DIRECTORY include/warpfence DESTINATION "${includedir}")
install(FILES
  "${package}/warpfenceConfig.cmake" "${package}/warpfenceConfigVersion.cmake" "${package}/clang-cuda.cmake"
  cmake/package/WarpfenceCommands.cmake cmake/package/WarpfenceCuda.cmake
  DESTINATION "${package_destination}")
install(FILES "${package}/warpfence.pc" DESTINATION "${libdir}/pkgconfig")
install(FILES LICENSE README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ DEB)
  set(CPACK_PACKAGE_FILE_NAME
    "warpfence-${PROJECT_VERSION}-llvm${WARPFENCE_LLVM_MAJOR}-linux-${CMAKE_SYSTEM_PROCESSOR}")
  set(CPACK_PACKAGE_CONTACT "The warpfence project")
  set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
  set(CPACK_PACKAGE_DESCRIPTION "Loaded with clang -fpass-plugin=libwarpfence.so.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-${WARPFENCE_LLVM_MAJOR}, python3 (>= 3.10)")
  include(CPack)
endif()
