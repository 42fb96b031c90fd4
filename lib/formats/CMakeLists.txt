# Files as people save them, for the host and for the bundled plugins.
mortise_add_layer(
  formats
  USES base
  LINKS mortise_plugin PkgConfig::uchardet
  SOURCES encoding.cpp
          kinds.cpp
          markdown.cpp
          plain.cpp
          reader.cpp
          tables/csv.cpp
          tables/dates.cpp
          tables/grid.cpp
          tables/numbers.cpp
          tables/table_finder.cpp
          wire.cpp
          writing.cpp)
