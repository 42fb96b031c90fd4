// Boost.JSON is compiled in, not linked, so that each plugin has a private copy of its own version.
#include <boost/json/src.hpp>
