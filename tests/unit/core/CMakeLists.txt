file(GLOB sources CONFIGURE_DEPENDS *.cpp)
burnin_unit_test(core_test SOURCES ${sources} LIBRARIES burnin_core burnin_fleet)
