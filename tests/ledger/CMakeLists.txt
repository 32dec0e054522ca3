squads_tests(ledger squads-profiles)

# Only the benchmark runs it.
set(peer "${CMAKE_CURRENT_BINARY_DIR}/peer")
add_custom_command(OUTPUT "${peer}/ccusage"
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/fetch" "${peer}"
    DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/fetch" "${CMAKE_CURRENT_SOURCE_DIR}/package.json"
    VERBATIM)
add_custom_target(ccusage DEPENDS "${peer}/ccusage")
cmake_language(DEFER DIRECTORY "${PROJECT_SOURCE_DIR}/tests" CALL add_dependencies bench ccusage)
