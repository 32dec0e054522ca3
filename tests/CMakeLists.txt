find_package(GTest REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
include(GoogleTest)

set(assistants "${CMAKE_CURRENT_BINARY_DIR}/real")
add_custom_command(OUTPUT "${assistants}/installed"
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/assistants/fetch" "${assistants}"
    DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/assistants/fetch"
            "${CMAKE_CURRENT_SOURCE_DIR}/assistants/package.json"
    VERBATIM)
add_custom_target(real-assistants DEPENDS "${assistants}/installed")

# Tests spend their time in other processes, and build twice as fast like this.
add_compile_options(-O0)

squads_precompile(test-precompiled <gmock/gmock.h> <random> <thread>)
target_link_libraries(test-precompiled PRIVATE GTest::gmock)

function(squads_compile_test target)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
    target_link_libraries(${target} PRIVATE GTest::gmock)
    target_precompile_headers(${target} REUSE_FROM test-precompiled)
endfunction()

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp)
list(FILTER sources EXCLUDE REGEX main.cpp)
add_library(test-support STATIC ${sources})
target_include_directories(test-support PUBLIC .)
target_link_libraries(test-support PUBLIC squads-support PRIVATE squads-database PkgConfig::httplib)
target_compile_definitions(test-support PUBLIC
    BUILD_DIR="${PROJECT_BINARY_DIR}" SOURCE_DIR="${PROJECT_SOURCE_DIR}"
    ASSISTANTS_DIR="${assistants}")
squads_compile_test(test-support)

add_executable(worker support/worker/worker.cpp)
target_link_libraries(worker PRIVATE squads-support)
squads_compile_test(worker)
add_dependencies(test-support worker)

add_library(test-main STATIC support/main.cpp)
target_link_libraries(test-main PUBLIC test-support GTest::gmock)

# squads_npm_packages(<target> <folder>): installs there what the calling folder's package.json lists.
function(squads_npm_packages target folder)
    configure_file(package.json "${folder}/package.json" COPYONLY)
    add_custom_command(OUTPUT "${folder}/installed"
        COMMAND npm install --no-package-lock --ignore-scripts --no-audit --no-fund --loglevel error
        COMMAND "${CMAKE_COMMAND}" -E touch installed
        DEPENDS "${folder}/package.json"
        WORKING_DIRECTORY "${folder}"
        VERBATIM)
    add_custom_target(${target} DEPENDS "${folder}/installed")
endfunction()

function(squads_discover program)
    gtest_discover_tests(${program} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES TIMEOUT 300)
endfunction()

# squads_tests(<folder> [<library>...]): one program of all the .cpp files in a folder.
function(squads_tests folder)
    file(GLOB sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/tests/${folder}/*.cpp")
    add_executable(${folder}-tests ${sources})
    target_link_libraries(${folder}-tests PRIVATE test-main ${ARGN})
    squads_compile_test(${folder}-tests)
    add_dependencies(${folder}-tests product)
    squads_discover(${folder}-tests)
endfunction()

squads_tests(unit squads-runner squads-recipe-format squads-squad-format squads-memory)
squads_tests(e2e)
squads_tests(abi)
squads_tests(teams)
squads_tests(gates)
squads_tests(mcp)
squads_tests(panel squads-panel-view)
foreach(folder e2e abi teams mcp panel)
    add_dependencies(${folder}-tests real-assistants)
endforeach()
file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(folder IN LISTS folders)
    cmake_path(GET folder PARENT_PATH folder)
    add_subdirectory("${folder}")
endforeach()

# Compiling it is the test.
add_library(abi-layout OBJECT abi/layout.c)
target_link_libraries(abi-layout PRIVATE Squads::abi)
target_compile_options(abi-layout PRIVATE -std=c11 -Wpedantic -Werror)

file(GLOB sources CONFIGURE_DEPENDS bench/*.cpp)
add_executable(bench EXCLUDE_FROM_ALL ${sources})
squads_compile_test(bench)
target_link_libraries(bench PRIVATE test-support console-client tracker-servers)
add_dependencies(bench product real-assistants)
