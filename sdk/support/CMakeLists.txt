file(CONFIGURE OUTPUT precompiled.cpp CONTENT "")
add_library(squads-precompiled OBJECT "${CMAKE_CURRENT_BINARY_DIR}/precompiled.cpp")
target_link_libraries(squads-precompiled PRIVATE nlohmann_json::nlohmann_json fmt::fmt)
target_precompile_headers(squads-precompiled PRIVATE
    <algorithm> <chrono> <filesystem> <functional> <map> <memory> <optional> <ranges> <set>
    <span> <unordered_map> <variant> <fmt/format.h> <nlohmann/json.hpp>)

add_library(squads-support STATIC
    squads/support/assistant.cpp
    squads/support/backend_session.cpp
    squads/support/calendar.cpp
    squads/support/diagram.cpp
    squads/support/files.cpp
    squads/support/format.cpp
    squads/support/git.cpp
    squads/support/graph.cpp
    squads/support/lines.cpp
    squads/support/locked_file.cpp
    squads/support/ownership.cpp
    squads/support/prices.cpp
    squads/support/processes.cpp
    squads/support/sockets.cpp
    squads/support/text.cpp
    squads/support/trust.cpp)
target_include_directories(squads-support PUBLIC .)
target_link_libraries(squads-support
    PUBLIC squads-cpp nlohmann_json::nlohmann_json fmt::fmt
    PRIVATE Boost::headers PkgConfig::utf8proc)
squads_compile_as_one(squads-support)
squads_data(. squads/support/prices.json)

# These three are apart, so that only those who use their libraries load them.
add_library(squads-documents STATIC
    squads/support/config.cpp
    squads/support/document.cpp
    squads/support/field.cpp)
target_link_libraries(squads-documents PUBLIC squads-support PRIVATE yaml-cpp)
squads_compile_as_one(squads-documents)

add_library(squads-markdown STATIC squads/support/markdown.cpp)
target_link_libraries(squads-markdown PUBLIC squads-support PRIVATE ${cmark})

add_library(squads-database STATIC squads/support/database.cpp)
target_link_libraries(squads-database PUBLIC squads-support PRIVATE SQLite::SQLite3)
squads_compile_as_one(squads-database)

add_library(squads-yaml-edit STATIC squads/support/yaml_edit.cpp)
target_link_libraries(squads-yaml-edit PUBLIC squads-documents squads-markdown)
squads_compile_as_one(squads-yaml-edit)
