add_library(tracker-servers STATIC
    servers/azure.cpp servers/github.cpp servers/jira.cpp servers/tracker_server.cpp)
target_link_libraries(tracker-servers PUBLIC test-support PRIVATE PkgConfig::httplib)
squads_compile_test(tracker-servers)

# Compiling it is the test.
add_library(tracker-layout OBJECT layout.c)
target_link_libraries(tracker-layout PRIVATE Squads::abi)
target_compile_options(tracker-layout PRIVATE -std=c11 -Wpedantic -Werror)

squads_tests(trackers tracker-servers squads-http squads-rich-text)
add_dependencies(trackers-tests squads-plugin-caller tracker-layout real-assistants)
