mortise_add_layer(
  net
  USES base
  LINKS CURL::libcurl
  SOURCES address.cpp
          cache.cpp
          http.cpp
          pacer.cpp
          retry.cpp
          sse.cpp
          transport/curl.cpp
          transport/failure.cpp
          transport/options.cpp
          transport/redirects.cpp
          transport/transfer.cpp
          transport/transfer_group.cpp
          url.cpp
          web_client.cpp)
