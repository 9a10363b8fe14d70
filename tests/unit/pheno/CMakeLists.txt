if(TARGET perfint_pheno)
  perfint_add_tests(pheno_unit perfint_pheno)
endif()
