burnin_unit_test(kube_test SOURCES decode_test.cpp LIBRARIES burnin_kube)
