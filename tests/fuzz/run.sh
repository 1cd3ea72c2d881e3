#!/usr/bin/env bash
# usage: tests/fuzz/run.sh SECONDS [TARGET...]
# Fuzzes each target for that long, one after another. The seeds come from the shaders in build/, so
# run ./dev build first. What it learns, and any input that fails, stays in build-fuzz/.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=tools/install.sh
source tools/install.sh

[[ ${1:-} =~ ^[1-9][0-9]*$ ]] || die "usage: tests/fuzz/run.sh SECONDS [TARGET...]"
[[ -x build/bin/make-seeds ]] || die "the seeds need ./dev build first"
seconds=$1
shift
(($#)) || set -- formats frames imports module_names records reports settings modules

install_debian clang libclang-rt-dev
if [[ ! -f build-fuzz/build.ninja ]]; then
    # The same grammar as the seeds were compiled for.
    stack=$(sed -n 's/^SPVD_STACK:PATH=//p' build/CMakeCache.txt)
    CC=clang CXX=clang++ cmake -G Ninja -B build-fuzz --log-level=WARNING -DSPVD_FUZZ=ON \
        -DSPVD_STACK="$stack" -DBUILD_TESTING=OFF -DCMAKE_C_FLAGS_RELWITHDEBINFO='-O1 -g1'
fi
cmake --build build-fuzz --parallel "$(nproc)" --target "${@/#/fuzz-}"
build/bin/make-seeds build/seeds

for target in "$@"; do
    log=build-fuzz/$target.log
    mkdir -p "build-fuzz/corpus/$target"
    if ! UBSAN_OPTIONS=print_stacktrace=1 "build-fuzz/bin/fuzz-$target" -max_total_time="$seconds" \
        -timeout=20 -max_len=32768 -entropic_scale_per_exec_time=1 -close_fd_mask=2 \
        -artifact_prefix="build-fuzz/$target-" \
        "build-fuzz/corpus/$target" "build/seeds/$target" >"$log" 2>&1; then
        tail -n 80 "$log"
        die "the target $target failed; its whole output is in $log"
    fi
    echo "$target: $(grep '^Done' "$log")"
done
