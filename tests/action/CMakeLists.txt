squads_tests(action squads-documents)
