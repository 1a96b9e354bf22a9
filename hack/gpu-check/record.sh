# shellcheck shell=bash
# Runs each check within the time that is left, and packs what they all found.

# Kept back for a check that ignores SIGTERM, and for packing.
RESERVE=20

open_record() {
  mkdir -p "$OUT" "$BUILD" || exit
  LOGS=$BUILD/gpu-check
  rm -rf "$LOGS" "$OUT/gpu-check.tar.gz"
  mkdir "$LOGS" && : >"$LOGS/rows" || exit
  trap close_record EXIT
  trap 'record interrupted "NO TIME" 0 "a signal ended the run"; exit' INT TERM HUP
}

# record NAME OUTCOME SECONDS REMARK
record() {
  local remark=${4//[|$'\n']/ }
  printf '| %s | %s | %d | %s |\n' "$1" "$2" "$3" "${remark:0:300}" | tee -a "$LOGS/rows"
}

# A document's own message follows those of its findings.
remark_on() {
  local last
  last=$(tail -n 1 "$1")
  grep -Eo '"message":"([^"\]|\\.)*' <<<"$last" | tail -n 1 | cut -d'"' -f4- || printf %s "${last##|*}"
}

# check NAME SECONDS PATTERN COMMAND...: the command's last line must match the pattern; with none, it must succeed.
check() {
  local name=$1 limit=$2 pattern=$3 log=$LOGS/$1.log began=$SECONDS left=$((BUDGET - RESERVE - SECONDS))
  local code outcome=FAILED late="TIMED OUT"
  if ((left <= 0)); then
    record "$name" "NO TIME" 0 "not run"
    return 1
  fi
  # Whoever has given more time has a slower machine.
  ((BUDGET <= 540)) || limit=$((limit * BUDGET / 540))
  ((limit <= left)) || limit=$left late="NO TIME"
  # In the background, so that a signal is heard at once.
  timeout --kill-after 5 "$limit" "${@:4}" &>"$log" &
  echo $! >"$LOGS/$name.pid"
  wait $!
  code=$?
  rm "$LOGS/$name.pid"
  if ((code == 124 || (code == 137 && SECONDS - began >= limit))); then
    outcome=$late
  elif [[ -z $pattern && $code == 0 ]] || { [[ -n $pattern ]] && tail -n 1 "$log" | grep -Eq "$pattern"; }; then
    outcome=ok
  fi
  record "$name" "$outcome" $((SECONDS - began)) "$(remark_on "$log")"
  [[ $outcome == ok ]]
}

# alongside COMMAND...: starts it in the background, once there are four cores for it. `wait` ends them all.
alongside() {
  while (($(jobs -pr | wc -l) >= ($(nproc) + 3) / 4)); do wait -n; done
  "$@" &
}

count_rows() { grep -Ec "^\| [^|]* \| ($1) \|" "$LOGS/rows"; }

summary() {
  local table
  printf '# gpu-check: %d ok, %d failed, %d without time, in %d s\n\n' \
    "$(count_rows ok)" "$(count_rows 'FAILED|TIMED OUT')" "$(count_rows 'NO TIME')" "$SECONDS"
  cat "$LOGS/machine"
  printf '\n| Check | Outcome | Seconds | Remark |\n|---|---|---|---|\n'
  cat "$LOGS/rows"
  for table in "$LOGS"/bench-*.log; do
    [[ ! -f $table ]] || printf '\n## %s\n\n%s\n' "$(basename "$table" .log)" "$(<"$table")"
  done
}

close_record() {
  local running
  mapfile -t running < <(jobs -pr; cat "$LOGS"/*.pid 2>/dev/null)
  ((${#running[@]} == 0)) || kill "${running[@]}" 2>/dev/null
  summary >"$LOGS/SUMMARY.md"
  (cd "$LOGS" && tar -cz SUMMARY.md -- *.log) >"$OUT/gpu-check.tar.gz" || die "could not write to $OUT"
  echo
  cat "$LOGS/SUMMARY.md"
  say $'\n'"The archive is $OUT/gpu-check.tar.gz"
  (($(count_rows 'FAILED|TIMED OUT') == 0)) || exit 1
  (($(count_rows 'NO TIME') == 0)) || exit 3
  exit 0
}

note_machine() {
  {
    echo "- Commit $(git describe --always --dirty 2>/dev/null || echo unknown), back end $BACKEND, $(nproc) cores"
    ((GPUS == 0)) || timeout 10 nvidia-smi --query-gpu=name,driver_version,power.limit --format=csv,noheader |
      sort | uniq -c | sed 's/^ */- /'
  } >"$LOGS/machine"
  {
    uname -srm
    ((GPUS == 0)) || timeout 10 sh -c 'nvidia-smi topo -m; nvidia-smi -q'
  } &>"$LOGS/machine.log"
}
