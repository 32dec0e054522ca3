squads_bundled_plugin(azure SOURCES azure.cpp LINK squads-tracker-client squads-rich-text)
