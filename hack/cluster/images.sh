# shellcheck shell=bash
# Puts image archives on the nodes, which reach no registry.

node_ctr() {
  in_cluster ctr --address "$INNER_STATE/nodes/$1/containerd.sock" --namespace k8s.io "${@:2}"
}

# load_image ARCHIVE [NODE]
load_image() {
  local archive=$1 only=${2:-} manifest tags record node pids=() pid failed=no
  manifest=$(tar -xOf "$archive" manifest.json 2>/dev/null) ||
    die "$archive is not an image archive as 'docker save' writes them"
  tags=$(jq -r '[.[].RepoTags[]?] | join(" ")' <<<"$manifest")
  [[ -n $tags ]] || die "the image in $archive has no name"
  # The manifest names the image's content by digest.
  record=$STATE/loaded/$(sha256sum <<<"$tags$only" | cut -c 1-16)
  [[ -f $record && $(<"$record") == "$manifest" ]] && return
  [[ $tags == "$PAUSE_IMAGE" ]] || say "Loading $tags"
  rm -f "$record"
  for node in ${only:-$(node_names)}; do
    quietly node_ctr "$node" images import --snapshotter "$(<"$STATE/snapshotter")" - <"$archive" &
    pids+=($!)
  done
  for pid in "${pids[@]}"; do wait "$pid" || failed=yes; done
  [[ $failed == no ]] || die "could not load $archive"
  echo "$manifest" >"$record"
}

load_images() {
  local archive
  for archive; do load_image "$archive"; done
}

# Every pod's sandbox is a static busybox that sleeps.
load_pause_image() {
  local folder=$STATE/pause
  mkdir "$folder"
  tar -C "$TOOLS/debian/runtime" --owner 0 --group 0 -cf "$folder/layer.tar" bin
  jq -n --arg arch "$(dpkg --print-architecture)" \
    --arg layer "sha256:$(sha256sum <"$folder/layer.tar" | cut -d ' ' -f 1)" \
    '{architecture: $arch, os: "linux", rootfs: {type: "layers", diff_ids: [$layer]},
      config: {Entrypoint: ["/bin/busybox", "sleep", "2147483647"]}}' >"$folder/config.json"
  jq -n --arg name "$PAUSE_IMAGE" \
    '[{Config: "config.json", RepoTags: [$name], Layers: ["layer.tar"]}]' >"$folder/manifest.json"
  tar -C "$folder" -cf "$folder.tar" manifest.json config.json layer.tar
  load_image "$folder.tar"
}
