# A few seeds a test, so that they run side by side. docs/testing.md shows a long run.
foreach(first 1 4 7 10)
  spvd_add_test(generated/${first} TIMEOUT 900
                COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/generate.py
                        ${CMAKE_CURRENT_BINARY_DIR}/cases --first ${first} --count 3)
endforeach()

# In this one lavapipe performs an unreached load through a pointer that a loop has looked up.
spvd_add_test(generated/7028 TIMEOUT 900
              COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/generate.py
                      ${CMAKE_CURRENT_BINARY_DIR}/cases --first 7028)

# In this one an invocation fails one instruction in several ways.
spvd_add_test(generated/11055 TIMEOUT 900
              COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/generate.py
                      ${CMAKE_CURRENT_BINARY_DIR}/cases --first 11055)

spvd_add_test(generated/values TIMEOUT 900
              COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/generate.py
                      ${CMAKE_CURRENT_BINARY_DIR}/values --values --count 4)
