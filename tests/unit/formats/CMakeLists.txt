burnin_unit_test(formats_test
  SOURCES host_logs_test.cpp hpl_input_test.cpp hpl_log_test.cpp hpl_sizing_test.cpp other_logs_test.cpp
          samples_test.cpp text_formats_test.cpp
  LIBRARIES burnin_formats)
