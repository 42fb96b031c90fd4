mortise_add_layer(
  store
  USES base
  LINKS mortise_sqlite
  SOURCES memory_meters.cpp
          memory_store.cpp
          rules.cpp
          sqlite/committer.cpp
          sqlite/connection.cpp
          sqlite/format.cpp
          sqlite/meters.cpp
          sqlite/open.cpp
          sqlite/owner_lock.cpp
          sqlite/scrubber.cpp
          sqlite/sqlite_store.cpp
          sqlite/tables.cpp
          sqlite/wiper.cpp
          store.cpp
          watches.cpp)

if(MORTISE_HAS_POSTGRES)
  target_link_libraries(mortise_store PRIVATE PostgreSQL::PostgreSQL)
  target_sources(
    mortise_store
    PRIVATE postgres/address.cpp
            postgres/connection.cpp
            postgres/format.cpp
            postgres/lease.cpp
            postgres/listener.cpp
            postgres/pool.cpp
            postgres/postgres_store.cpp
            postgres/statement.cpp
            postgres/tables.cpp)
else()
  target_sources(mortise_store PRIVATE postgres/absent.cpp)
endif()
