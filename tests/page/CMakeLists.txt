# Debian's Selenium serves only Debian's Python, which need not be the first on PATH.
find_program(SPVD_SYSTEM_PYTHON python3 HINTS /usr/bin REQUIRED)
spvd_add_test(page COMMAND env PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/layer:${spvd_support_dir}
                           ${SPVD_SYSTEM_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_page.py)
