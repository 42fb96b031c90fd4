mortise_add_layer(
  journal
  USES model store
  SOURCES call_state.cpp
          journal.cpp
          record.cpp
          tree.cpp)
