squads_tests(bridge PkgConfig::httplib)
add_dependencies(bridge-tests real-assistants)
