#!/usr/bin/env bash
# Installs the package outside the checkout, from `npm pack` or from its git URL, as a user would and with the Node on
# PATH. Then it runs the demo and the server, and type-checks and runs the examples, with the first release's.
set -euo pipefail
checkout="$(cd "$(dirname "$0")/.." && pwd)"
project="$(mktemp -d)"
trap 'rm -rf "$project"' EXIT

case "${1:-}" in
pack)
  (cd "$checkout" && npm pack --silent --pack-destination "$project" >/dev/null)
  source="$(echo "$project"/*.tgz)"
  ;;
git) source="git+file://$checkout" ;;
*) echo "Usage: tools/check-package.sh pack|git" >&2 && exit 2 ;;
esac

cd "$project"
echo '{ "private": true, "type": "module" }' >package.json
npm install --no-audit --no-fund --loglevel=error --prefer-offline "$source"
echo "Installed from $1 on Node $(node --version)"
npx covenant demo | tee story.txt | tail -n 1
grep --quiet "npx covenant status" story.txt
npx covenant verify | tail -n 1

coproc server { exec node_modules/.bin/covenant serve --port 0 --json; }
url="$(grep --max-count 1 --only-matching 'http://[0-9.:]*' <&"${server[0]}")"
page="$(curl --silent --fail "$url" || true)"
kill "$server_PID" && wait
grep --quiet '<title>Covenant' <<<"$page"
echo "serve has the web app"

cp node_modules/agent-covenant/examples/*.ts .
for example in "$checkout"/test/samples/examples-v1/*.ts; do cp "$example" "v1-${example##*/}"; done
"$checkout/node_modules/.bin/tsc" --strict --module nodenext --target es2023 --skipLibCheck \
  --types node --typeRoots "$checkout/node_modules/@types" ./*.ts
for example in *.ts; do
  node "${example%.ts}.js" | diff - <(sed -n '/^\/\/ Prints:$/,$ s|^// ||p' "$example" | tail -n +2)
  echo "$example prints what it says"
done
