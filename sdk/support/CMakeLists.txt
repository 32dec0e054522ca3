# It is apart, since it is the one target that must not begin with the precompiled header.
add_library(squads-instances STATIC squads/support/instances.cpp)
target_include_directories(squads-instances PUBLIC .)
target_link_libraries(squads-instances PUBLIC squads-cpp nlohmann_json::nlohmann_json fmt::fmt)

squads_precompile(squads-precompiled)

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
    squads/support/runner_watch.cpp
    squads/support/sockets.cpp
    squads/support/spawn.cpp
    squads/support/text.cpp
    squads/support/trust.cpp)
target_link_libraries(squads-support
    PUBLIC squads-instances
    PRIVATE Boost::headers PkgConfig::utf8proc)
squads_compile_as_one(squads-support)
squads_data(. squads/support/prices.json)

# These three are apart, so that only those who use their libraries load them.
add_library(squads-documents STATIC
    squads/support/config.cpp
    squads/support/document.cpp
    squads/support/field.cpp
    squads/support/sandbox_config.cpp)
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

find_package(CURL 7.84 REQUIRED)
add_library(squads-http STATIC
    squads/support/http.cpp
    squads/support/http_answer.cpp
    squads/support/http_url.cpp)
target_link_libraries(squads-http PUBLIC squads-support PRIVATE CURL::libcurl Boost::headers)
squads_compile_as_one(squads-http)

set(Boost_USE_STATIC_LIBS ON)
find_package(Boost 1.81 REQUIRED COMPONENTS url)
add_library(squads-web-server STATIC squads/support/web_server.cpp)
target_link_libraries(squads-web-server
    PUBLIC squads-support PRIVATE $<LINK_ONLY:Boost::url> Boost::headers)
squads_compile_as_one(squads-web-server)

add_library(squads-yaml-tree STATIC squads/support/yaml_extent.cpp squads/support/yaml_tree.cpp)
target_link_libraries(squads-yaml-tree PUBLIC squads-documents PRIVATE yaml-cpp)
squads_compile_as_one(squads-yaml-tree)

add_library(squads-secrets STATIC squads/support/secret_sources.cpp squads/support/secrets.cpp)
target_link_libraries(squads-secrets PUBLIC squads-yaml-tree)
squads_compile_as_one(squads-secrets)
squads_embed(squads-secrets squads/support/services.json)

# The libraries alone: ncurses' compiler flags would keep it from the precompiled header.
pkg_check_modules(ncursesw REQUIRED ncursesw)
add_library(squads-tui STATIC
    squads/support/tui/signals.cpp
    squads/support/tui/styled.cpp
    squads/support/tui/terminal.cpp)
target_include_directories(squads-tui SYSTEM PRIVATE ${ncursesw_INCLUDE_DIRS})
target_link_libraries(squads-tui PUBLIC squads-support PRIVATE ${ncursesw_LINK_LIBRARIES})
squads_compile_as_one(squads-tui)

add_library(squads-tracker-client STATIC squads/support/trackers/client.cpp)
target_link_libraries(squads-tracker-client PUBLIC squads-http)
squads_compile_as_one(squads-tracker-client)

find_package(LibXml2 REQUIRED)
find_library(cmark_extensions cmark-gfm-extensions REQUIRED)
add_library(squads-rich-text STATIC
    squads/support/trackers/adf.cpp
    squads/support/trackers/html.cpp
    squads/support/trackers/markdown_writer.cpp
    squads/support/trackers/wiki.cpp)
target_link_libraries(squads-rich-text
    PUBLIC squads-support PRIVATE LibXml2::LibXml2 ${cmark_extensions} ${cmark})
squads_compile_as_one(squads-rich-text)

find_package(simdjson REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET GLOBAL libxxhash)
add_library(squads-transcripts STATIC
    squads/support/transcripts/records.cpp
    squads/support/transcripts/value.cpp)
target_link_libraries(squads-transcripts
    PUBLIC squads-support PRIVATE simdjson::simdjson PkgConfig::xxhash)
squads_compile_as_one(squads-transcripts)

add_library(squads-speech STATIC squads/support/transcripts/speech.cpp)
target_link_libraries(squads-speech PUBLIC squads-support)
squads_compile_as_one(squads-speech)

add_library(squads-masking STATIC squads/support/masking.cpp)
target_link_libraries(squads-masking PUBLIC squads-secrets)
squads_compile_as_one(squads-masking)
