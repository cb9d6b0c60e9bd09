set shell := ["bash", "-euc"]
set export
import? 'more.just'
alias t := test
export flags := if os() == "linux" { "-v" } else { `uname` }
all := flags + " " + quote(env("A", 'b'))

[unix, working-directory("web")]
test filter="" *rest: lint (build "a") && build
    -@pytest {{ all }} {{filter}} {{rest}}

lint:
    #!/usr/bin/env bash
    ruff check .

build $mode='debug':
    just lint
