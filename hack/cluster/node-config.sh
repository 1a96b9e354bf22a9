# shellcheck shell=bash
# The configuration of one node's containerd, pod network and kubelet.

containerd_config() {
  cat <<TOML
version = 2
disabled_plugins = [
  "io.containerd.internal.v1.opt",
  "io.containerd.snapshotter.v1.aufs",
  "io.containerd.snapshotter.v1.btrfs",
  "io.containerd.snapshotter.v1.devmapper",
  "io.containerd.snapshotter.v1.zfs",
]
grpc.address = "$NODE_DIR/containerd.sock"

[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "$PAUSE_IMAGE"
restrict_oom_score_adj = true
disable_apparmor = true
disable_hugetlb_controller = true
containerd.snapshotter = "$(<"$STATE/snapshotter")"
cni.bin_dir = "$TOOLS/debian/runtime/usr/lib/cni"
cni.conf_dir = "$NODE_DIR/cni"
TOML
}

cni_config() {
  cat <<JSON
{
  "cniVersion": "1.0.0",
  "name": "pods",
  "plugins": [{
    "type": "bridge",
    "isDefaultGateway": true,
    "ipam": {"type": "host-local", "ranges": [[{"subnet": "$(pod_subnet "$NODE")"}]]}
  }]
}
JSON
}

kubelet_config() {
  cat <<YAML
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix://$NODE_DIR/containerd.sock
authentication: {x509: {clientCAFile: $STATE/pki/ca.crt}}
tlsCertFile: $STATE/pki/$NODE.crt
tlsPrivateKeyFile: $STATE/pki/$NODE.key
clusterDomain: cluster.local
clusterDNS: [$DNS_ADDRESS]
resolvConf: ""
volumePluginDir: /var/lib/kubelet/volume-plugins
# The node shares a machine, so it manages neither its memory nor its disk.
cgroupDriver: cgroupfs
cgroupsPerQOS: false
enforceNodeAllocatable: []
failSwapOn: false
oomScoreAdj: 0
makeIPTablesUtilChains: false
imageGCHighThresholdPercent: 100
evictionHard: {memory.available: "0%", nodefs.available: "0%", imagefs.available: "0%"}
YAML
}

write_node_config() {
  mkdir "$NODE_DIR/cni"
  containerd_config >"$NODE_DIR/containerd.toml"
  cni_config >"$NODE_DIR/cni/pods.conflist"
  kubelet_config >"$NODE_DIR/kubelet.yaml"
}
