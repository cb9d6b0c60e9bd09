version: '3'
includes: {web: ./web}
vars: {FLAGS: -v, PKGS: {sh: go list ./...}, ALL: '{{.FLAGS}} {{.PKGS}}'}
env: {MODE: '{{.FLAGS}}'}
tasks:
  test:
    aliases: [t]
    deps: [lint, {task: 'web:test'}]
    sources: ['*.go']
    dir: .
    cmds:
      - go test {{.ALL}} {{.CLI_ARGS}}
      - {task: lint}
      - {cmd: echo done, ignore_error: true}
  lint: go vet ./...
