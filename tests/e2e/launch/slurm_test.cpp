#include <unistd.h>

#include "e2e/launch/launch.hpp"

namespace perfint::testing {
namespace {

// One test, because Slurm takes seconds to start. Each way of launching has its own number of ranks.
TEST(Slurm, EachLaunchIsOneRun) {
  const Job job;
  if (getuid() != 0 || job.run({"unshare", "--net", "--pid", "--fork", "true"}).status != 0) {
    GTEST_SKIP() << "a private Slurm needs root and network namespaces";
  }
  if (!std::filesystem::exists("/usr/sbin/slurmctld")) GTEST_SKIP() << "needs slurmctld, slurmd and slurm-client";

  const std::string mpich = program("launch/rank_sum.mpich"), openmpi = program("launch/rank_sum.openmpi");
  const std::string other = program("launch/other_rank_sum.mpich");
  job.write("programs.conf", "0 " + mpich + "\n1 " + other + "\n");
  // In an allocation Hydra starts its proxies with srun. The inner shell stands for an interactive one.
  job.write("allocated.sh", script_line({"mpirun.mpich", "-n", "3", mpich}) + "\n" +
                                script_line({"srun", "--mpi=pmix", "-n", "2", openmpi}) + "\n" +
                                script_line({"srun", "--mpi=none", "-n", "1", "bash", "-e", "interactive.sh"}));
  job.write("interactive.sh", script_line({"srun", "--overlap", "--mpi=pmi2", "-n", "1", mpich}) + "\n" +
                                  script_line({"srun", "--overlap", "--mpi=pmi2", "-n", "1", mpich}));
  job.write("all.sh",
            script_line(preloaded() + Words{"srun", "-n", "2", "--multi-prog", "programs.conf"}) + "\n" +
                script_line(Words{"srun", "-n", "4"} + preloaded() + Words{mpich}) + "\n" +
                script_line(preloaded() + Words{"salloc", "--quiet", "-n", "3", "bash", "-e", "allocated.sh"}));
  expect_runs(job, job.run({source("tests/e2e/launch/under-slurm"), "bash", "-e", "all.sh"}), {1, 1, 2, 2, 3, 4});
}

}  // namespace
}  // namespace perfint::testing
