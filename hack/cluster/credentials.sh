# shellcheck shell=bash
# The cluster's certificates and kubeconfigs.

new_key() { openssl ecparam -name prime256v1 -genkey -noout -out "$STATE/pki/$1.key"; }

# issue_certificate NAME SUBJECT [ALTERNATIVE-NAMES]
issue_certificate() {
  local pki=$STATE/pki
  new_key "$1"
  quietly openssl req -x509 -days 365 -key "$pki/$1.key" -out "$pki/$1.crt" -subj "$2" \
    -CA "$pki/ca.crt" -CAkey "$pki/ca.key" -addext basicConstraints=critical,CA:FALSE \
    -addext extendedKeyUsage=serverAuth,clientAuth ${3:+-addext "subjectAltName=$3"}
}

# print_kubeconfig USER SERVER
print_kubeconfig() {
  cat <<YAML
apiVersion: v1
kind: Config
current-context: gpu-burnin-local
contexts:
  - name: gpu-burnin-local
    context: {cluster: gpu-burnin-local, user: $1}
clusters:
  - name: gpu-burnin-local
    cluster:
      server: $2
      certificate-authority-data: $(base64 -w 0 "$STATE/pki/ca.crt")
users:
  - name: $1
    user:
      client-certificate-data: $(base64 -w 0 "$STATE/pki/$1.crt")
      client-key-data: $(base64 -w 0 "$STATE/pki/$1.key")
YAML
}

create_user() {
  issue_certificate "$@"
  print_kubeconfig "$1" "https://$API_ADDRESS" >"$STATE/pki/$1.kubeconfig"
}

create_credentials() {
  local node
  mkdir -m 700 "$STATE/pki"
  new_key ca
  quietly openssl req -x509 -days 365 -key "$STATE/pki/ca.key" -out "$STATE/pki/ca.crt" \
    -subj /CN=gpu-burnin-local -addext keyUsage=critical,keyCertSign
  new_key service-accounts
  issue_certificate apiserver /CN=kube-apiserver \
    "IP:127.0.0.1,IP:$API_ADDRESS,DNS:localhost,DNS:kubernetes.default.svc"
  create_user admin /O=system:masters/CN=admin
  create_user controller-manager /CN=system:kube-controller-manager
  create_user scheduler /CN=system:kube-scheduler
  for node in $(node_names); do
    create_user "$node" "/O=system:nodes/CN=system:node:$node" "IP:$(node_address "$node")"
  done
}

# The admin can run privileged pods, which is root on this machine: only the caller may read it.
write_host_kubeconfig() {
  print_kubeconfig admin "https://127.0.0.1:$(<"$STATE/port")" |
    install -m 600 -o "${SUDO_UID:-0}" -g "${SUDO_GID:-0}" /dev/stdin "$CLUSTER_DIR/kubeconfig"
}
