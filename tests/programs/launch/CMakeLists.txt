perfint_mpi_test_program(rank_sum SOURCES rank_sum.c)
perfint_mpi_test_program(other_rank_sum SOURCES rank_sum.c)
perfint_test_program(parent SOURCES parent.c)
