# Builds the plugin for the project's compilers, installs it inside the build tree, and loads that
# package. This happens while configuring, so that a fetched polytile behaves as an installed one.

include("${CMAKE_CURRENT_LIST_DIR}/PolytileCompilers.cmake")

set(llvm_versions "")
foreach(language C CXX Fortran)
  _polytile_llvm_version(${language} major)
  list(APPEND llvm_versions ${major})
endforeach()
list(REMOVE_DUPLICATES llvm_versions)
if(NOT llvm_versions)
  message(FATAL_ERROR "polytile needs clang or flang, and this project uses neither. "
                      "Configure a new build directory with, for example, -DCMAKE_C_COMPILER=clang-22.")
endif()

set(prefix "${CMAKE_CURRENT_BINARY_DIR}/prefix")
execute_process(
  COMMAND "${CMAKE_COMMAND}" -E env "CARGO_TARGET_DIR=${CMAKE_CURRENT_BINARY_DIR}/cargo"
          "${CMAKE_CURRENT_LIST_DIR}/../scripts/install" "${prefix}" ${llvm_versions}
  COMMAND_ERROR_IS_FATAL ANY)
find_package(Polytile REQUIRED CONFIG PATHS "${prefix}/lib/cmake/Polytile" NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
