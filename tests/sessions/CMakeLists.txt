add_executable(sessions-stand-in stand_in/stand_in.c)
squads_tests(sessions squads-profiles)
add_dependencies(sessions-tests sessions-stand-in)
target_compile_definitions(sessions-tests PRIVATE STAND_IN="$<TARGET_FILE:sessions-stand-in>")
