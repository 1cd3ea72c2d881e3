#!/usr/bin/env bash
# Checks the format, the lint and the types of the script of `spvctl report --format html`.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=tools/install.sh
source tools/install.sh

node=$PWD/.deps/node
tools=$PWD/.deps/page
packages=(@eslint/js@10.0.1 eslint@10.17.0 prettier@3.10.3 typescript@7.1.2)

install_conda "$node" nodejs=22
export PATH=$tools/node_modules/.bin:$node/bin:$PATH NODE_PATH=$tools/node_modules
if [[ ! -f $tools/.installed || $(<"$tools/.installed") != "${packages[*]}" ]]; then
    npm install --prefix "$tools" --silent --ignore-scripts --no-audit --no-fund "${packages[@]}"
    echo "${packages[*]}" >"$tools/.installed"
fi

cd client/ctl/report
prettier --log-level warn --print-width 100 --check page.js eslint.config.cjs
eslint page.js
tsc --noEmit --allowJs --checkJs --strict --target es2022 --moduleDetection force page.js
