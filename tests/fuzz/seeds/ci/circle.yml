commands:
  check: {steps: [{run: npm run lint}]}
jobs:
  test:
    docker: [{image: a}]
    environment: {A: << parameters.a >>}
    steps:
      - check
      - run: {name: Test, command: pytest << parameters.flags >>, working_directory: ~/project}
workflows:
  all: {jobs: [{test: {filters: {branches: {only: /.*/}}}}]}
