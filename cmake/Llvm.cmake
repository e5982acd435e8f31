# Finds the headers of the one LLVM release that the plugin is built for.
set(WARPFENCE_LLVM_MAJOR 22)

find_package(LLVM ${WARPFENCE_LLVM_MAJOR}.1 CONFIG QUIET HINTS /usr/lib/llvm-${WARPFENCE_LLVM_MAJOR})
if(NOT LLVM_FOUND)
  message(FATAL_ERROR
    "warpfence needs the development files of LLVM ${WARPFENCE_LLVM_MAJOR}. Run ./dev build, which installs "
    "them, or set CMAKE_PREFIX_PATH to the folder that LLVM is installed in.")
endif()
if(NOT EXISTS "${LLVM_INCLUDE_DIR}/clang/AST/ASTContext.h")
  message(FATAL_ERROR
    "warpfence needs clang's headers beside those of LLVM in ${LLVM_INCLUDE_DIR}. Run ./dev build, or install "
    "libclang-${WARPFENCE_LLVM_MAJOR}-dev (Debian, Ubuntu) or clangdev (conda).")
endif()
message(STATUS "warpfence: LLVM ${LLVM_PACKAGE_VERSION} in ${LLVM_INSTALL_PREFIX}")
