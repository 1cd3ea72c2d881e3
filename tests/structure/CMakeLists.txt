spvd_add_test(structure
              COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_structure.py
                      ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
