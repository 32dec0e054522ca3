# How this repository's own targets are built. None of it is installed.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# -O3 and debug information each add a third to the build time, and nothing to the speed.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

# One set of flags for programs and plugins alike lets them share a precompiled header.
add_compile_options(-fPIC -ffunction-sections -Wall -Wextra -Wno-missing-field-initializers)
add_compile_definitions(SQUADS_VERSION="${PROJECT_VERSION}")
add_link_options(LINKER:--as-needed LINKER:--gc-sections)

find_program(CCACHE ccache)
if(CCACHE)
    set(CMAKE_CXX_COMPILER_LAUNCHER
        ${CMAKE_COMMAND} -E env CCACHE_SLOPPINESS=pch_defines,time_macros ${CCACHE})
endif()

# The build folder is laid out like an installation, and the program finds both the same way.
set(SQUADS_LIB_DIR lib/squads)
set(SQUADS_DATA_DIR share/squads)

# squads_precompile(<target> [<header>...]): the usual headers and these, for others to reuse.
function(squads_precompile target)
    file(CONFIGURE OUTPUT ${target}.cpp CONTENT "")
    add_library(${target} OBJECT "${CMAKE_CURRENT_BINARY_DIR}/${target}.cpp")
    target_link_libraries(${target} PRIVATE squads-instances)
    target_precompile_headers(${target} PRIVATE <squads/support/precompiled.hpp> ${ARGN})
endfunction()

# A file that includes nlohmann-json costs seconds, so each target is compiled as one.
function(squads_compile_as_one target)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
    target_precompile_headers(${target} REUSE_FROM squads-precompiled)
endfunction()

# squads_embed(<target> <file>...): `#include "<file name>.inc"` then gives the file as a string.
function(squads_embed target)
    set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.embedded")
    foreach(path IN LISTS ARGN)
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${path}")
        cmake_path(GET path FILENAME name)
        file(READ "${path}" content)
        file(CONFIGURE OUTPUT "${folder}/${name}.inc"
             CONTENT "R\"embedded(@content@)embedded\"\n" @ONLY)
    endforeach()
    target_include_directories(${target} PRIVATE "${folder}")
endfunction()

# squads_data(<folder> <file>...): ships files in that folder of the product's data.
function(squads_data folder)
    foreach(path IN LISTS ARGN)
        cmake_path(GET path FILENAME name)
        configure_file("${path}" "${PROJECT_BINARY_DIR}/${SQUADS_DATA_DIR}/${folder}/${name}"
                       COPYONLY)
    endforeach()
    install(FILES ${ARGN} DESTINATION ${SQUADS_DATA_DIR}/${folder})
endfunction()

# squads_bundled_plugin(<name> SOURCES <file>... [LINK <library>...])
function(squads_bundled_plugin name)
    cmake_parse_arguments(PARSE_ARGV 1 bundled "" "" "SOURCES;LINK")
    set(folder "${PROJECT_BINARY_DIR}/${SQUADS_LIB_DIR}/plugins")
    set(target squads-plugin-${name})
    squads_add_plugin(${name} DIRECTORY "${folder}" SOURCES ${bundled_SOURCES})
    target_link_libraries(${target} PRIVATE squads-support ${bundled_LINK})
    squads_compile_as_one(${target})
    set_property(GLOBAL APPEND PROPERTY SQUADS_BUNDLED_PLUGINS ${target})
    install(TARGETS ${target} LIBRARY DESTINATION ${SQUADS_LIB_DIR}/plugins)
    install(FILES "${folder}/${name}.json" DESTINATION ${SQUADS_LIB_DIR}/plugins)
endfunction()
