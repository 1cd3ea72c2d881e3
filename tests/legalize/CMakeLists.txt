# What the device cases cannot see: the form of the output, and what a GLSL ES compiler makes of it.
file(GLOB shaders CONFIGURE_DEPENDS shaders/*)
spvd_add_shaders(legalize-shaders ${shaders})

add_library(spvd_test_indices STATIC indices.c)
target_link_libraries(spvd_test_indices PUBLIC spvd_test_corpus)

spvd_add_check(legalize-forms SOURCES forms.c LIBRARIES spvd_test_indices)
spvd_add_test(legalize-untyped COMMAND test-legalize-forms)
set_tests_properties(legalize-forms PROPERTIES ENVIRONMENT CK_RUN_CASE=forms)
set_tests_properties(legalize-untyped PROPERTIES ENVIRONMENT CK_RUN_CASE=untyped)
spvd_add_check(legalize-damage SOURCES damage.c LIBRARIES spvd_test_indices)

add_executable(test-corpus-legalize corpus.c)
target_link_libraries(test-corpus-legalize PRIVATE spvd_test_indices)
spvd_add_test(corpus/legalize TIMEOUT 3600 COMMAND test-corpus-legalize)

pkg_check_modules(GLES REQUIRED IMPORTED_TARGET egl glesv2)
add_executable(test-legalize-es es.c)
target_link_libraries(test-legalize-es PRIVATE spvd_test_corpus PkgConfig::GLES)
spvd_add_test(device/legalize-es COMMAND test-legalize-es)

spvd_add_test(generated/loops COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/loops.py
                                      ${CMAKE_CURRENT_BINARY_DIR}/cases --count 4)

add_executable(test-legalize-example example.c)
target_link_libraries(test-legalize-example PRIVATE spvd_test_indices spvd_test_service)
spvd_add_test(legalize-example COMMAND test-legalize-example)
