add_library(squads-recipe-format STATIC recipe.cpp placeholders.cpp verdict.cpp writer.cpp)
squads_embed(squads-recipe-format verdict.md)
target_include_directories(squads-recipe-format PUBLIC .)
target_link_libraries(squads-recipe-format PUBLIC squads-documents PRIVATE yaml-cpp)
squads_compile_as_one(squads-recipe-format)

squads_bundled_plugin(recipes
    SOURCES adoption.cpp authoring.cpp library.cpp operations.cpp plugin.cpp
    LINK squads-recipe-format)
squads_embed(squads-plugin-recipes briefing.md starter.yaml)

# The built-in recipes are written as YAML, for people, and shipped as JSON, which is read many
# times faster.
add_executable(recipe-to-json recipe_to_json.cpp)
target_link_libraries(recipe-to-json PRIVATE squads-recipe-format)
squads_compile_as_one(recipe-to-json)

file(GLOB sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/recipes/*.yaml")
foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    set(output "${PROJECT_BINARY_DIR}/${SQUADS_DATA_DIR}/recipes/${name}.json")
    add_custom_command(OUTPUT "${output}" COMMAND recipe-to-json "${source}" "${output}"
                       DEPENDS "${source}" recipe-to-json VERBATIM)
    list(APPEND outputs "${output}")
endforeach()
add_custom_target(built-in-recipes ALL DEPENDS ${outputs})
add_dependencies(product built-in-recipes)
install(FILES ${outputs} DESTINATION ${SQUADS_DATA_DIR}/recipes)
