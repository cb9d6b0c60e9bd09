# Bash reads this before every script. It keeps a copy of the TAP of Bats for regress, and notes the file of each test.
case ${0##*/} in
bats-exec-suite)
  if [ -z "${REGRESS_BATS_LOG-}" ] && [ -d "${REGRESS_EVENTS-}" ]; then
    REGRESS_BATS_LOG=$REGRESS_EVENTS/bats.$(date +%s).$$
    export REGRESS_BATS_LOG REGRESS_BATS_ROOT=${BATS_ROOT_PID-}
    # No runner that a test starts reports.
    unset REGRESS_EVENTS
    trap : INT
    "$BASH" "$0" "$@" | tee -i "$REGRESS_BATS_LOG.tap"
    exit "${PIPESTATUS[0]}"
  fi
  ;;
bats-exec-test)
  # A Bats that a test starts has another root.
  if [ -n "${REGRESS_BATS_LOG-}" ] && [ "${REGRESS_BATS_ROOT-}" = "${BATS_ROOT_PID-}" ]; then
    # The arguments are options, the file, the test's function, and its number in the suite.
    (
      while [ $# -gt 3 ] && ! [ -f "$1" ]; do shift; done
      printf '%s %s\n' "${3-}" "${1-}" >>"$REGRESS_BATS_LOG.files"
    ) 2>/dev/null || :
    # The test gets the variables that it would have had.
    regress_withdraw() {
      local name text separator earlier value
      while IFS= read -rd '' name && IFS= read -rd '' text && IFS= read -rd '' separator && IFS= read -rd '' earlier; do
        value=${!name-}
        if [ "$name" = REGRESS_EVENTS ] || [ "$value$earlier" = "$text" ]; then
          unset "$name"
        elif [ "$value" = "$text" ]; then
          export "$name=${earlier#=}"
        elif [ -n "$separator" ] && [ -n "$value" ]; then
          [ "${#earlier}" -le 1 ] || text=$text$separator
          export "$name=${value/"$text"/}"
        fi
      done <"${BASH_SOURCE[0]%/*}/additions"
    }
    regress_withdraw || :
    unset -f regress_withdraw
    unset REGRESS_BATS_LOG REGRESS_BATS_ROOT
  fi
  ;;
esac
