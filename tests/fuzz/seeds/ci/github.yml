on: {pull_request: {}, push: {tags: [v*]}}
env: {NODE_VERSION: 20, TOKEN: '${{ secrets.A }}'}
jobs:
  test:
    runs-on: ${{ matrix.os }}
    defaults: {run: {shell: bash, working-directory: .}}
    strategy:
      matrix: {os: [ubuntu, windows], flags: [--all-features, -v], include: [{flags: -q}]}
    steps:
      - uses: crate-ci/typos@v1
      - uses: ./web
      - name: Test
        if: github.event_name != 'push'
        env: {MODE: '${{ env.NODE_VERSION }}'}
        run: |
          cargo test ${{ matrix.flags }} --shard 1/2 | tee log
          (cd web && npm test) && echo "$(cargo clippy)"
  other: {uses: ./.github/workflows/ci.yml, services: {}, continue-on-error: true}
