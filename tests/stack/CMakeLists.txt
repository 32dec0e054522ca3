set(plugins "${CMAKE_CURRENT_BINARY_DIR}/plugins")
squads_add_plugin(stubborn DIRECTORY "${plugins}" SOURCES plugin/stubborn.cpp)
target_link_libraries(squads-plugin-stubborn PRIVATE squads-instances)
squads_compile_test(squads-plugin-stubborn)

squads_tests(stack squads-update-feed PkgConfig::httplib)
add_dependencies(stack-tests real-assistants squads-plugin-stubborn)

# Debian 12 has only Compose 1.
find_program(micromamba micromamba)
if(micromamba)
    set(compose "${CMAKE_CURRENT_BINARY_DIR}/compose/bin/docker-compose")
    add_custom_command(OUTPUT "${compose}"
        # Ninja has made the output's folder, and micromamba refuses one that is there.
        COMMAND "${CMAKE_COMMAND}" -E rm -rf "${CMAKE_CURRENT_BINARY_DIR}/compose"
        COMMAND "${micromamba}" create -y -q -p "${CMAKE_CURRENT_BINARY_DIR}/compose"
                -c conda-forge docker-compose
        VERBATIM)
    add_custom_target(real-compose DEPENDS "${compose}")
    add_dependencies(stack-tests real-compose)
else()
    find_program(compose docker-compose NO_DEFAULT_PATH
        PATHS /usr/libexec/docker/cli-plugins /usr/lib/docker/cli-plugins)
endif()
target_compile_definitions(stack-tests PRIVATE COMPOSE="${compose}" PLUGIN_DIR="${plugins}")

add_library(service-layout OBJECT layout.c)
target_link_libraries(service-layout PRIVATE Squads::abi)
target_compile_options(service-layout PRIVATE -std=c11 -Wpedantic -Werror)
