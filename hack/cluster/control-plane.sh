# shellcheck shell=bash
# etcd, the Kubernetes control plane and CoreDNS, in the hub's network.

PKI=$STATE/pki

run_etcd() {
  in_hub env ETCD_UNSUPPORTED_ARCH=arm64 etcd --data-dir "$STATE/etcd" --unsafe-no-fsync \
    --logger zap --log-level warn \
    --listen-client-urls http://127.0.0.1:2379 --advertise-client-urls http://127.0.0.1:2379 \
    --listen-peer-urls http://127.0.0.1:2380
}

run_apiserver() {
  in_hub kube-apiserver --etcd-servers http://127.0.0.1:2379 \
    --bind-address "$API_ADDRESS" --advertise-address "$API_ADDRESS" --secure-port 443 \
    --service-cluster-ip-range "$SERVICE_SUBNET" \
    --tls-cert-file "$PKI/apiserver.crt" --tls-private-key-file "$PKI/apiserver.key" \
    --client-ca-file "$PKI/ca.crt" --authorization-mode Node,RBAC \
    --enable-admission-plugins NodeRestriction --allow-privileged \
    --service-account-issuer https://kubernetes.default.svc \
    --service-account-key-file "$PKI/service-accounts.key" \
    --service-account-signing-key-file "$PKI/service-accounts.key" \
    --kubelet-certificate-authority "$PKI/ca.crt" --kubelet-preferred-address-types InternalIP \
    --kubelet-client-certificate "$PKI/admin.crt" --kubelet-client-key "$PKI/admin.key"
}

run_controller_manager() {
  await_apiserver
  in_hub kube-controller-manager --kubeconfig "$PKI/controller-manager.kubeconfig" \
    --secure-port 0 --leader-elect=false --use-service-account-credentials \
    --root-ca-file "$PKI/ca.crt" --service-account-private-key-file "$PKI/service-accounts.key" \
    --flex-volume-plugin-dir /run/volume-plugins
}

run_scheduler() {
  await_apiserver
  in_hub kube-scheduler --kubeconfig "$PKI/scheduler.kubeconfig" --secure-port 0 --leader-elect=false
}

# Nothing is cached, so a pod's name resolves as soon as the pod is ready.
run_coredns() {
  cat >"$STATE/Corefile" <<COREFILE
cluster.local in-addr.arpa {
  bind $DNS_ADDRESS
  errors
  kubernetes cluster.local in-addr.arpa {
    kubeconfig $PKI/admin.kubeconfig gpu-burnin-local
    ttl 1
  }
}
. {
  bind $DNS_ADDRESS
  template ANY ANY {
    rcode NXDOMAIN
  }
}
COREFILE
  await_apiserver
  in_hub coredns -conf "$STATE/Corefile"
}

start_control_plane() {
  start_service etcd run_etcd
  start_service apiserver run_apiserver
  start_service controller-manager run_controller_manager
  start_service scheduler run_scheduler
  start_service coredns run_coredns
}
