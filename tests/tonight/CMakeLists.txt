add_library(test-clock MODULE clock.c)

set(plugin "${PROJECT_SOURCE_DIR}/plugins/features/tonight")
squads_tests(tonight)
target_sources(tonight-tests PRIVATE "${plugin}/stop_time.cpp")
target_include_directories(tonight-tests PRIVATE "${plugin}")
target_compile_definitions(tonight-tests PRIVATE TEST_CLOCK_LIBRARY="$<TARGET_FILE:test-clock>")
add_dependencies(tonight-tests test-clock real-assistants)
