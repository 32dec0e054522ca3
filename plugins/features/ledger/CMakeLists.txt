squads_bundled_plugin(ledger
    SOURCES budget.cpp cost.cpp feed.cpp intake.cpp limits.cpp plugin.cpp range.cpp reports.cpp
            scan.cpp store.cpp sums.cpp table.cpp totals.cpp walk.cpp
    LINK squads-database squads-documents PkgConfig::xxhash)
squads_embed(squads-plugin-ledger schema.sql)
