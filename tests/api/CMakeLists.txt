squads_tests(api PkgConfig::httplib)
