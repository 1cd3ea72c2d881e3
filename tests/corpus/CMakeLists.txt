# Tests over $SPVD_CORPUS, else over the project's own shaders.
add_library(spvd_test_corpus STATIC corpus.c)
target_link_libraries(spvd_test_corpus PUBLIC spvd_passes spvd_shim spvd_test_support spvd_validator
                                              SpirvHeaders)

add_executable(test-corpus census.c passes.c strict.c)
target_link_libraries(test-corpus PRIVATE spvd_test_corpus SpirvTools)
spvd_add_test(corpus/passes TIMEOUT 3600 COMMAND test-corpus)

add_executable(test-corpus-values values.c)
target_link_libraries(test-corpus-values PRIVATE spvd_test_corpus)
spvd_add_test(corpus/values TIMEOUT 3600 COMMAND test-corpus-values)
spvd_add_test(corpus/races TIMEOUT 3600 COMMAND test-corpus-values race)
spvd_add_test(corpus/contents TIMEOUT 3600 COMMAND test-corpus-values uninit,unwritten)
spvd_add_test(corpus/hazards TIMEOUT 3600 COMMAND test-corpus-values hazard)

add_library(spvd_test_radv STATIC radv.c)
target_link_libraries(spvd_test_radv PUBLIC spvd_test_corpus spvd_test_gpu)
target_compile_definitions(spvd_test_radv PRIVATE
  SPVD_RADV_MANIFEST="/usr/share/vulkan/icd.d/radeon_icd.${CMAKE_SYSTEM_PROCESSOR}.json")

add_executable(test-radv radv_accepts.c)
target_link_libraries(test-radv PRIVATE spvd_test_radv)
spvd_add_test(corpus/radv TIMEOUT 3600 COMMAND test-radv)
