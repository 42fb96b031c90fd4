mortise_add_test(text_calls LINKS mortise_model rapidcheck SOURCES text_calls_test.cpp)
mortise_add_test(
  model
  LINKS mortise_model rapidcheck
  SOURCES apis_test.cpp
          envelope_test.cpp
          model_test.cpp
          probe_test.cpp
          protocol_test.cpp
          receiver_test.cpp
          refusals_test.cpp
          window_test.cpp)
