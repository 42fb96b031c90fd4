mortise_add_layer(
  check
  USES agent
  LINKS mortise_plugin
  SOURCES compatibility.cpp library.cpp lint.cpp rules.cpp wording.cpp)
