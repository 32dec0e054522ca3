find_package(CURL REQUIRED)
pkg_check_modules(seccomp REQUIRED IMPORTED_TARGET libseccomp)

squads_bundled_plugin(sandbox
    SOURCES access.cpp bubblewrap.cpp container.cpp guards.cpp layout.cpp mounts.cpp plugin.cpp
            survey.cpp)
squads_data(sandbox Dockerfile)

# The warden starts twice for each launch, and also inside an image, so it loads few libraries.
add_executable(warden programs/caps.cpp programs/warden.cpp)
target_link_libraries(warden PRIVATE PkgConfig::seccomp)
target_link_options(warden PRIVATE -static-libstdc++ -static-libgcc)

add_executable(relay programs/relay.cpp)
target_link_libraries(relay PRIVATE CURL::libcurl)

set_target_properties(warden relay PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${SQUADS_LIB_DIR}")
install(TARGETS warden relay RUNTIME DESTINATION ${SQUADS_LIB_DIR})
add_dependencies(squads-plugin-sandbox warden relay)
