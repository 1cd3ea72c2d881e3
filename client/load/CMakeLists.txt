add_executable(spvd-load client.c corpus.c histogram.c main.c report.c)
target_link_libraries(spvd-load PRIVATE spvd_named_cache PkgConfig::JANSSON m)
