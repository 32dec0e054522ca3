# An object library, since nothing refers to a profile but its own registration.
file(GLOB sources CONFIGURE_DEPENDS profiles/*.cpp)
add_library(squads-profiles OBJECT ${sources})
target_link_libraries(squads-profiles PUBLIC test-support)
squads_compile_test(squads-profiles)
add_dependencies(squads-profiles real-assistants)

squads_tests(assistants squads-profiles)
foreach(name mcp teams panel)
    target_link_libraries(${name}-tests PRIVATE squads-profiles)
endforeach()
