perfint_add_tests(pheno_e2e)
add_dependencies(pheno_e2e pheno_programs perfint perfint_program perfint-pack perfint-pheno)
