cmake_minimum_required(VERSION 3.20)
project(product C)

find_package(Polytile REQUIRED)

add_executable(product product.c)
target_link_libraries(product PRIVATE Polytile::Polytile)
target_compile_options(product PRIVATE -Rpass=polytile)
