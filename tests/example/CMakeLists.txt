spvd_add_shaders(example-shaders ${PROJECT_SOURCE_DIR}/examples/shim/histogram.comp
                 next_score.comp stray_pointer.comp)
spvd_add_test(example/shim COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/test_shim.py
              ${SPVD_SHADER_DIR})
