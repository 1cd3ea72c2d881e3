# One line a program: see spvd_add_check() in ../support/Testing.cmake.
