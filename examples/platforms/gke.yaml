# GKE's A3 Ultra and A4. Use the names that your Network objects have.
apiVersion: gpuburnin.io/v1alpha1
kind: BurnInCampaign
metadata:
  name: gke
spec:
  nodes:
    selector:
      matchLabels: {node.kubernetes.io/instance-type: a3-ultragpu-8g}
  profile: acceptance
  pod:
    annotations:
      networking.gke.io/default-interface: eth0
      networking.gke.io/interfaces: >-
        [{"interfaceName": "eth0", "network": "default"},
        {"interfaceName": "eth2", "network": "rdma-0"},
        {"interfaceName": "eth3", "network": "rdma-1"},
        {"interfaceName": "eth4", "network": "rdma-2"},
        {"interfaceName": "eth5", "network": "rdma-3"},
        {"interfaceName": "eth6", "network": "rdma-4"},
        {"interfaceName": "eth7", "network": "rdma-5"},
        {"interfaceName": "eth8", "network": "rdma-6"},
        {"interfaceName": "eth9", "network": "rdma-7"}]
    # Google's NCCL plugin, which its installer puts on each node.
    volumes:
      - {name: gib, hostPath: {path: /home/kubernetes/bin/gib}}
    volumeMounts:
      - {name: gib, mountPath: /usr/local/gib, readOnly: true}
    # Add the other variables of /usr/local/gib/scripts/set_nccl_env.sh, which change with its version.
    env:
      - {name: NCCL_NET, value: gIB}
      - {name: NCCL_CROSS_NIC, value: "0"}
