squads_tests(sandbox squads-profiles squads-documents PkgConfig::httplib)
