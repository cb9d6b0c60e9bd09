env A=1 npx -p a c8 jest --ci && timeout 5 uv run python -m pytest
npm run test -w web -- -t a; pnpm -r test; yarn workspace web test; pnpm run /te.*/
turbo run test --filter=web; run-p lint 'te*'; concurrently "npm:test" "vitest run"
composer test -- a; deno task test; bash -ec 'node --test "$1"' sh a; sh test.sh
mvn -Dtest=A verify; ./gradlew :a:test; tox -e py; bundle exec rspec; cargo nextest run
