add_library(squads-api-providers STATIC providers.cpp)
target_include_directories(squads-api-providers PUBLIC .)
target_link_libraries(squads-api-providers PUBLIC squads-support)
squads_embed(squads-api-providers providers.json)
squads_compile_as_one(squads-api-providers)

squads_bundled_plugin(api SOURCES plugin.cpp LINK squads-api-providers)

file(GLOB sources CONFIGURE_DEPENDS helper/*.cpp)
file(GLOB data CONFIGURE_DEPENDS helper/data/*)
add_executable(squads-api-helper ${sources})
target_link_libraries(squads-api-helper PRIVATE squads-api-providers squads-http Boost::headers)
squads_embed(squads-api-helper ${data})
squads_compile_as_one(squads-api-helper)
set_target_properties(squads-api-helper PROPERTIES
    OUTPUT_NAME api RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${SQUADS_LIB_DIR}")
install(TARGETS squads-api-helper RUNTIME DESTINATION ${SQUADS_LIB_DIR})
add_dependencies(squads-plugin-api squads-api-helper)
