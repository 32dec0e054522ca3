squads_bundled_plugin(jira SOURCES jira.cpp LINK squads-tracker-client squads-rich-text)
