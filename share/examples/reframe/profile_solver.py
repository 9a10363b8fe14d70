"""Profiles the bundled solver, and records its MPI share and whether it called BLAS.

With perfint's programs and mpicc on PATH: reframe -C settings.py -c profile_solver.py -r --performance-report
"""

import json
import os
from typing import Any

import reframe as rfm
import reframe.utility.sanity as sn
from reframe.core.builtins import performance_function, run_before, sanity_function


@rfm.simple_test
class ProfileSolver(rfm.RegressionTest):
    valid_systems = ["*"]
    valid_prog_environs = ["*"]
    sourcesdir = "../solver"
    sourcepath = "solver.c"
    build_system: Any = "SingleSource"
    num_tasks = 2
    postrun_cmds = [f"perf-analyze {report} --format json >{report}.json" for report in ("mpi", "blas")]
    keep_files = ["perfint-out"]

    @run_before("compile")
    def link_blas(self) -> None:
        self.build_system.cflags = ["-O2", "-g"]
        self.build_system.ldflags = ["-lblas", "-lm"]

    @run_before("run")
    def wrap_launcher(self) -> None:
        self.job.launcher.modifier = "perfint"
        self.job.launcher.modifier_options = ["run", "--"]

    def report(self, name: str) -> Any:
        with open(os.path.join(self.stagedir, f"{name}.json"), encoding="utf-8") as file:
            return json.load(file)

    @sanity_function
    def every_rank_finished_and_blas_was_called(self) -> Any:
        run = self.report("mpi")["run"]
        return sn.all([
            sn.assert_true(run["complete"]),
            sn.assert_eq(run["ranks_found"], self.num_tasks),
            sn.assert_eq(self.report("blas")["blas_verdict"], "called"),
        ])

    @performance_function("%")
    def mpi_share(self) -> float:
        return 100 * float(self.report("mpi")["mpi_share"])
