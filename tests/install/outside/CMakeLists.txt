cmake_minimum_required(VERSION 3.16)
project(outside C)

find_package(spvd 0.1 REQUIRED)
add_executable(client client.c)
target_link_libraries(client PRIVATE spvd::spvd)
