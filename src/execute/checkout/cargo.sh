# Cargo names its products alike in two copies of a project, so a shared folder would mix them.
[ -z "$REGRESS_CARGO_CONFINED" ] || exec "$cargo" "$@"
export REGRESS_CARGO_CONFINED=1

is_shared() {
  case $1 in *../*) return 0 ;; "$checkout"/*) return 1 ;; /*) return 0 ;; *) return 1 ;; esac
}

is_configured() {
  dir=$(pwd -P)
  while :; do
    grep -qs -e "$1" "$dir/.cargo/config.toml" "$dir/.cargo/config" && return
    [ -n "$dir" ] || break
    dir=${dir%/*}
  done
  grep -qs -e "$1" "${CARGO_HOME:-$HOME/.cargo}/config.toml" "${CARGO_HOME:-$HOME/.cargo}/config"
}

private=$checkout/cargo$(pwd -P | cksum | tr -cd 0-9)
target=${CARGO_TARGET_DIR:-$CARGO_BUILD_TARGET_DIR}
if is_shared "$target" || { [ -z "$target" ] && is_configured target-dir; }; then
  export CARGO_TARGET_DIR="$private" CARGO_BUILD_TARGET_DIR="$private"
fi
if [ -n "$CARGO_BUILD_BUILD_DIR" ] || is_configured build-dir; then
  export CARGO_BUILD_BUILD_DIR="$private-build"
fi

previous=
for word do
  shift
  case $previous:$word in
    --target-dir:*) is_shared "$word" && word=$private ;;
    *:--target-dir=*) is_shared "${word#*=}" && word=--target-dir=$private ;;
    *build.target-dir*=*) word="${word%%build.target-dir*}build.target-dir='$private'" ;;
    *build.build-dir*=*) word="${word%%build.build-dir*}build.build-dir='$private-build'" ;;
  esac
  set -- "$@" "$word"
  previous=${word%%=*}
  [ "$previous" = "$word" ] || previous=
done
exec "$cargo" "$@"
