squads_bundled_plugin(console
    SOURCES changes.cpp plugin.cpp projects.cpp routes.cpp site.cpp stream.cpp
    LINK squads-web-server)
squads_embed(squads-plugin-console routes.json)

set(page "${PROJECT_BINARY_DIR}/${SQUADS_DATA_DIR}/console")
file(GLOB_RECURSE sources CONFIGURE_DEPENDS page/src/*)
add_custom_command(OUTPUT "${page}/app.js"
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/page/bundle" "${CMAKE_CURRENT_BINARY_DIR}/page" "${page}"
    DEPENDS ${sources} page/bundle page/package-lock.json page/tsconfig.json
    VERBATIM)
add_custom_target(console-page ALL DEPENDS "${page}/app.js")
add_dependencies(product console-page)
install(DIRECTORY "${page}" DESTINATION ${SQUADS_DATA_DIR})
