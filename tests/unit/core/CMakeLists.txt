burnin_unit_test(core_test
  SOURCES api_test.cpp campaign_properties_test.cpp campaign_test.cpp simulation.cpp store_test.cpp
  LIBRARIES burnin_core)
