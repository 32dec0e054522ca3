squads_tests(remote)
add_dependencies(remote-tests real-assistants)
