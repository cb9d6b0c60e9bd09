include: [{local: /more.yml}]
variables: {A: {value: b}}
.base: &base
  before_script: [cd $CI_PROJECT_DIR]
  tags: [linux]
test:
  extends: .base
  rules: [{if: $CI_MERGE_REQUEST_ID, when: always}]
  script: [go test ./... $A, ./gradlew build javadoc, tox]
lint:
  <<: *base
  only: [branches]
  script: npm run lint
