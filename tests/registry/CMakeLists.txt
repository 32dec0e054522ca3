# The scripts are copied beside the packages that they import.
set(oauth "${CMAKE_CURRENT_BINARY_DIR}/oauth")
foreach(name issuer.mjs browser.mjs)
    configure_file(${name} "${oauth}/${name}" COPYONLY)
endforeach()
squads_npm_packages(real-oauth-server "${oauth}")

squads_tests(registry PkgConfig::httplib)
target_compile_definitions(registry-tests PRIVATE OAUTH_DIR="${oauth}")
add_dependencies(registry-tests real-assistants real-oauth-server)

add_library(registry-layout OBJECT layout.c)
target_link_libraries(registry-layout PRIVATE Squads::abi)
target_compile_options(registry-layout PRIVATE -std=c11 -Wpedantic -Werror)
