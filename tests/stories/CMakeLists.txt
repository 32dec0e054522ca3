squads_tests(stories squads-story-format tracker-servers)
add_dependencies(stories-tests real-assistants squads-plugin-caller)
target_compile_definitions(stories-tests
    PRIVATE CALLER_DIR="$<TARGET_FILE_DIR:squads-plugin-caller>")
