# One line a program: see spvd_add_bench() in ../support/Testing.cmake.

add_subdirectory(compare)
add_subdirectory(workload)
