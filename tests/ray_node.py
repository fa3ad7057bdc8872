"""One Ray node on 127.0.0.1: `python -m tests.ray_node HEAD_PORT IS_HEAD GPUS`.

`ray start` would move a second node from loopback to the machine's outward address.
"""

import signal
import sys
from pathlib import Path

from ray._private.node import Node
from ray._private.parameter import RayParams


class SilentNode(Node):
    def start_api_server(self, **_):
        """With statistics off, that process still asks cloud metadata services and calls Ray's makers."""


if __name__ == "__main__":
    port, head, gpus = map(int, sys.argv[1:])
    role = (
        {"gcs_server_port": port, "temp_dir": str(Path.cwd()), "include_dashboard": False, "no_monitor": True}
        if head
        else {"gcs_address": f"127.0.0.1:{port}"}
    )
    parameters = RayParams(
        node_ip_address="127.0.0.1",
        num_cpus=1,
        num_gpus=gpus,
        object_store_memory=80_000_000,
        dashboard_agent_listen_port=0,
        include_log_monitor=False,
        **role,
    )
    node = SilentNode(parameters, head=bool(head))
    print("The node is up", flush=True)
    signal.pause()
