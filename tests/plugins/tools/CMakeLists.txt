# The tools and the retrievers that reach the web.
mortise_add_test(
  web_plugins
  LINKS mortise_agent_fixture mortise_test_office
  NEEDS fetch_plugin places_plugin web_plugin wikipedia_plugin
  SOURCES fetch_test.cpp places_test.cpp ../retrievers/web_test.cpp)

# The tools, and the retrievers, that need no network.
mortise_add_test(
  local_plugins
  LINKS mortise_agent_fixture mortise_plugin_common mortise_test_office
  NEEDS calculator_plugin clock_plugin documents_plugin files_plugin memory_plugin mortise
        skills_plugin sql_plugin thermostat_plugin web_plugin
  UNSANITIZED *InASandbox*
  SOURCES calculator_test.cpp clock_test.cpp files_test.cpp manual_test.cpp skills_test.cpp
          sql_spreadsheet_test.cpp sql_test.cpp
          ../retrievers/documents_index_test.cpp ../retrievers/documents_test.cpp
          ../retrievers/memory_test.cpp)
