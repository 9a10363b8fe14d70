"""A ReFrame system that is one machine with mpirun. A cluster has settings of its own."""

from typing import Any, Dict

site_configuration: Dict[str, Any] = {
    "systems": [{
        "name": "workstation",
        "hostnames": [".*"],
        "partitions": [{"name": "cores", "scheduler": "local", "launcher": "mpirun", "environs": ["mpi"]}],
    }],
    "environments": [{"name": "mpi", "cc": "mpicc"}],
}
