squads_add_plugin(caller DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/plugins" SOURCES caller/caller.cpp)
target_link_libraries(squads-plugin-caller PRIVATE squads-support)
squads_compile_test(squads-plugin-caller)

squads_tests(settings squads-secrets PkgConfig::httplib)
add_dependencies(settings-tests real-assistants squads-plugin-caller)
