cmake_minimum_required(VERSION 3.25)
project(squads VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Runs teams of AI coding assistants on a repository")

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
option(SQUADS_TESTS "Build the tests and the benchmark" OFF)

find_package(Boost 1.81 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(spdlog REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(PkgConfig REQUIRED)
find_library(stemmer stemmer REQUIRED)
find_library(cmark cmark-gfm REQUIRED)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)

include(sdk/cmake/Project.cmake)
include(sdk/cmake/SquadsPlugin.cmake)

# Everything that a user runs, without the tests.
add_custom_target(product)

add_subdirectory(sdk)
add_subdirectory(host)
add_subdirectory(plugins)
if(SQUADS_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()

install(FILES README.md CHANGELOG.md LICENSE DESTINATION share/doc/squads)
install(DIRECTORY docs DESTINATION share/doc/squads)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The squads contributors")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "git, bubblewrap")
include(CPack)
