squads_tests(remote squads-profiles)
add_dependencies(remote-tests real-assistants)
