"""A Ray cluster of a head that does no work and two worker nodes, on loopback. Run it as a program.

It prints its address. A line on standard input then kills one node, and the end of input stops the rest.
"""

import os
import sys

# Ray's switch for staying on loopback. Its clients need it too.
LOOPBACK_ONLY = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}
# So that a dead node is noticed in seconds.
_WATCHFUL = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 500}

if __name__ == "__main__":
    os.environ.update(LOOPBACK_ONLY)
    from ray._private.node import Node
    from ray.cluster_utils import Cluster

    # Even with usage statistics off, this process asks the clouds' metadata addresses where it is.
    Node.start_api_server = lambda *_, **__: None
    head = {"num_cpus": 0, "include_dashboard": False, "no_monitor": True, "_system_config": _WATCHFUL}
    cluster = Cluster(initialize_head=True, head_node_args=head)
    # Ray takes a node's word for its GPUs, so their scheduling can be tested without one.
    nodes = [cluster.add_node(num_gpus=1) for _ in range(2)]
    print(cluster.address, flush=True)
    for _ in sys.stdin:
        cluster.remove_node(nodes.pop(), allow_graceful=False)
        print("killed", flush=True)
    cluster.shutdown()
