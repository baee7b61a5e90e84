#!/bin/sh
# Checks the last commit as users get it: a fresh clone, the tarball, and a git URL, each with the Node
# that is first on the PATH. It needs the npm registry and takes minutes, so `npm test` does not run it.
set -eu
repository=$(git -C "$(dirname "$0")" rev-parse --show-toplevel)
commit=$(git -C "$repository" rev-parse HEAD)
temp_directory=$(mktemp -d)
trap 'rm -rf "$temp_directory"' EXIT
export npm_config_loglevel=error

echo "== A fresh clone, on Node $(node --version)"
git clone --quiet "$repository" "$temp_directory/clone"
cd "$temp_directory/clone"
npm start
test -z "$(git status --porcelain)"

# Installs the package spec $2 into the new directory $1, and runs a search by command and by import.
check_install() {
  echo "== Installed from the $1"
  mkdir "$temp_directory/$1"
  cd "$temp_directory/$1"
  echo '{"private": true, "allowScripts": {"better-sqlite3": true}}' > package.json
  npm install "$2"
  test ! -e node_modules/typescript && test ! -e node_modules/assemblyscript || exit 1
  for learner in maxent knn; do
    npx --no featfarm select node_modules/featfarm/examples/pumps.csv --learner "$learner" 2> log | grep vibration ||
      { cat log; exit 1; }
  done
  cp "$temp_directory/clone/test/package/consumer.mts" .
  node "$temp_directory/clone/node_modules/typescript/bin/tsc" --strict --module nodenext --target es2022 consumer.mts
  node consumer.mjs
}

tarball=$(npm pack --pack-destination "$temp_directory" | tail -n 1)
check_install tarball "$temp_directory/$tarball"
npm_config_allow_git=all
export npm_config_allow_git
check_install repository "git+file://$temp_directory/clone#$commit"
echo '== All three work'
