set -euo pipefail
export A=$(x; y) B="${C:-d}"
if a; then pytest "$@" -k 'b' 2>&1 | tee log; else (cd web && npm test); fi >out
for i in 1 2; do go test \
  ./... || true; done
cat <<END
text
END
case $x in a|b) cargo test -p a -- --exact;; *) exit 1 ;; esac
f() { ! [[ a && (b) ]]; diff <(a) `b` & wait $!; }
