mortise_add_layer(
  yaml
  USES base
  LINKS PkgConfig::yaml
  SOURCES yaml.cpp)
