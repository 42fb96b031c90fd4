mortise_add_own_plugin(judge tests/plugins SOURCES judge.cpp)
