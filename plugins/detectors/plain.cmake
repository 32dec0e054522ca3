# Included from a folder that has only a detector.json: builds TOOL-detector from it and plain.c.
file(READ detector.json rules)
string(JSON tool GET "${rules}" tool)
string(JSON title GET "${rules}" title)
set(name ${tool}-detector)
set(folder "${PROJECT_BINARY_DIR}/${SQUADS_LIB_DIR}/plugins")

squads_add_plugin(${name} DIRECTORY "${folder}" SOURCES "${CMAKE_CURRENT_LIST_DIR}/plain.c")
squads_embed(squads-plugin-${name} detector.json)
target_compile_definitions(squads-plugin-${name} PRIVATE
    DETECTOR_NAME="${name}" DETECTOR_TITLE="${title}")
set_property(GLOBAL APPEND PROPERTY SQUADS_BUNDLED_PLUGINS squads-plugin-${name})
add_dependencies(product squads-plugin-${name})
install(FILES "${folder}/${name}.so" "${folder}/${name}.json" DESTINATION ${SQUADS_LIB_DIR}/plugins)
