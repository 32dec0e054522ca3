# Included from a folder that has only a service.json: builds NAME-service from it and plugin.cpp.
file(READ service.json facts)
string(JSON service GET "${facts}" name)
string(JSON title GET "${facts}" title)
string(JSON protocol GET "${facts}" protocol)
set(name ${service}-service)
set(folder "${PROJECT_BINARY_DIR}/${SQUADS_LIB_DIR}/plugins")

squads_add_plugin(${name} DIRECTORY "${folder}" SOURCES "${CMAKE_CURRENT_LIST_DIR}/plugin.cpp")
squads_embed(squads-plugin-${name} service.json)
target_link_libraries(squads-plugin-${name} PRIVATE squads-service-protocols)
target_compile_definitions(squads-plugin-${name} PRIVATE
    SERVICE_PLUGIN="${name}" SERVICE_TITLE="${title}" SERVICE_PROBE=probe_${protocol})
set_property(GLOBAL APPEND PROPERTY SQUADS_BUNDLED_PLUGINS squads-plugin-${name})
add_dependencies(product squads-plugin-${name})
install(FILES "${folder}/${name}.so" "${folder}/${name}.json" DESTINATION ${SQUADS_LIB_DIR}/plugins)
