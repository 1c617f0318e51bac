# The entry for FetchContent and add_subdirectory. To build polytile itself, use cargo.
cmake_minimum_required(VERSION 3.20)
include("${CMAKE_CURRENT_LIST_DIR}/cmake/PolytileFromSource.cmake")
