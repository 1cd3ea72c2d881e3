# One line a program: see spvd_add_bench() in ../support/Testing.cmake.

add_subdirectory(compare)
add_subdirectory(workload)

spvd_add_shaders(bench-shaders typical.comp)
add_library(spvd_bench_service STATIC samples.c)
target_link_libraries(spvd_bench_service PUBLIC spvd_test_service)
spvd_add_bench(hits SOURCES hits.c LIBRARIES spvd_bench_service)
spvd_add_bench(scale SOURCES scale.c LIBRARIES spvd_bench_service)
spvd_add_bench(workers SOURCES workers.c LIBRARIES spvd_bench_service)
