file(GLOB plugins CONFIGURE_DEPENDS */*/CMakeLists.txt)
foreach(plugin IN LISTS plugins)
    cmake_path(GET plugin PARENT_PATH folder)
    add_subdirectory("${folder}")
endforeach()

get_property(targets GLOBAL PROPERTY SQUADS_BUNDLED_PLUGINS)
set(folder "${PROJECT_BINARY_DIR}/${SQUADS_LIB_DIR}")
list(TRANSFORM targets REPLACE "^squads-plugin-(.*)" "${folder}/plugins/\\1.json"
     OUTPUT_VARIABLE manifests)
add_custom_command(OUTPUT "${folder}/plugins.digest"
    COMMAND manifest --digest "${folder}/plugins.digest" ${manifests}
    DEPENDS manifest ${targets}
    VERBATIM)
add_custom_target(digest ALL DEPENDS "${folder}/plugins.digest")
add_dependencies(product digest)
install(FILES "${folder}/plugins.digest" DESTINATION ${SQUADS_LIB_DIR})
