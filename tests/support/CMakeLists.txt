add_library(spvd_test_support STATIC support.c)

add_library(spvd_check_main STATIC check_main.c)
target_link_libraries(spvd_check_main PUBLIC spvd_test_support PkgConfig::CHECK Threads::Threads)
