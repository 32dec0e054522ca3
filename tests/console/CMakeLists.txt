set(driver "${CMAKE_CURRENT_BINARY_DIR}/driver")
squads_npm_packages(browser-driver "${driver}")

add_library(console-client STATIC client/client.cpp)
target_link_libraries(console-client PUBLIC test-support)
target_compile_definitions(console-client PRIVATE DRIVER_DIR="${driver}")
squads_compile_test(console-client)
add_dependencies(console-client browser-driver)

squads_tests(console console-client tracker-servers)
add_dependencies(console-tests real-assistants)
