[ -n "$REGRESS_EVENTS" ] || real "$@"
subcommand= is_value=
for word do
  if [ -n "$is_value" ]; then is_value=; continue; fi
  case " $valued " in *" $word "*) is_value=1 ;; esac
  case $word in
    +* | -*) ;;
    t) subcommand=test; break ;;
    *) subcommand=$word; break ;;
  esac
done
case $subcommand in test | nextest) ;; *) real "$@" ;; esac
printf 'cargo %s %s\n' "$subcommand" "$(pwd -P)" >>"$starts"

previous=
for word do
  shift
  case $subcommand:$previous:$word in
    test:*:-q | test:*:--quiet | test:*:--format=terse | nextest:*:--status-level=*) ;;
    test:--format:terse) set -- "$@" pretty ;;
    nextest:--status-level:*) set -- "$@" skip ;;
    *) set -- "$@" "$word" ;;
  esac
  previous=$word
done
if [ "$subcommand" = test ]; then export CARGO_TERM_QUIET=false; else export NEXTEST_STATUS_LEVEL=skip; fi
leave
real "$@"
