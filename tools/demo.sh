#!/usr/bin/env bash
# The main job, step by step, with a private daemon and cache: demo.sh BUILD_DIR, under test-env.
# Every step checks what it says, so this is also a test.
set -euo pipefail

shader=$1/shaders/particles.comp.spv
tests=$(dirname "$0")/../tests
folder=$(mktemp -d /tmp/spvd-demo-XXXXXX)
export SPVD_SOCKET=$folder/socket SPVD_CACHE=$folder/cache.db
daemon=
trap '[[ -z $daemon ]] || stop_daemon; rm -rf "$folder"' EXIT

step() {
    printf '\n== %s\n' "$*"
}

fail() {
    echo "The demonstration failed: $*" >&2
    exit 1
}

start_daemon() {
    spvd 2>>"$folder/log" &
    daemon=$!
    until spvctl stats >/dev/null 2>&1; do
        kill -0 "$daemon" 2>/dev/null || fail "the daemon did not start: $(<"$folder/log")"
        sleep 0.02
    done
}

stop_daemon() {
    local pid=$daemon
    daemon=
    kill "$pid" 2>/dev/null && wait "$pid"
}

field() {
    python3 -c 'import json, sys; print(json.load(sys.stdin)[sys.argv[1]])' "$1"
}

# instrument OUTPUT miss|hit
instrument() {
    local reply outcome=miss
    reply=$(spvctl instrument "$shader" -o "$folder/$1" --json)
    [[ $(field cached <<<"$reply") == False ]] || outcome=hit
    echo "$outcome: key $(field key <<<"$reply"), $(wc -c <"$shader") bytes in," \
        "$(wc -c <"$folder/$1") out, sites checked: $(field sites <<<"$reply")"
    [[ $outcome == "$2" ]] || fail "that should have been a $2"
    if [[ $outcome == hit ]]; then
        cmp "$folder/first.spv" "$folder/$1" || fail "the hit's bytes are not the miss's"
        echo "the same bytes as the first time"
    fi
}

# check_program PASS SHADER KIND
check_program() {
    local report=$folder/$1.jsonl
    sed -n '/^void main/,$p' "$tests/layer/shaders/$2"
    echo "$ spvctl run --passes default,$1 -- ./program"
    { spvctl run --passes "default,$1" --report "$report" -- layer-app grid "$2" 20 0 1 1 1 \
        >/dev/null; } 2>&1
    if grep -q "count the check's loops" "$report"; then
        echo "This driver is too old for that. ./dev installs a newer one where it finds micromamba."
        return
    fi
    [[ $(head -n 1 "$report" | field kind) == "$3" ]] || fail "there should have been a $3 report"
}

step "A shader with an overrun"
sed -n '/^void main/,$p' "$tests/device/cases/particles.comp"

step "A process sends it to a new daemon"
start_daemon
instrument first.spv miss

step "A second process sends the same"
instrument second.spv hit

step "A third asks through libspvd, and runs the result on 100 particles"
run-case --show particles
[[ $(spvctl stats --json | field jobs) == 1 ]] || fail "the three did not share one job"

step "The daemon restarts"
stop_daemon
start_daemon
instrument third.spv hit

step "An unchanged Vulkan program makes a NaN"
check_program nan lighting.comp non-finite

step "Another has a race"
check_program race smooth.comp data-race
