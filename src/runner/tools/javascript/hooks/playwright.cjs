// Playwright Test, which adds the reporter in PW_TEST_REPORTER to the project's own.
'use strict';

const { claim, quietly, withdraw, withoutStack } = require('./report.cjs');

const withParents = (node) => (node ? [node, ...withParents(node.parent)] : []);

function failure(error = {}) {
  const place = error.location ? `\n    at ${error.location.file}:${error.location.line}:${error.location.column}` : '';
  const message = withoutStack(error.message || error.value || '').replace(/^Error: /, '');
  return { message, trace: (error.stack || '') + place };
}

class Reporter {
  constructor() {
    delete process.env.PW_TEST_REPORTER;
    this.report = quietly(claim)('playwright');
    this.waiting = new Set();
    quietly(withdraw)();
    for (const name of ['onBegin', 'onTestEnd', 'onError', 'onEnd']) this[name] = quietly(this[name]);
  }

  static watch() {
    const isRun = process.argv[2] === 'test' && !process.argv.includes('--list');
    if (isRun && !process.env.PW_TEST_REPORTER) process.env.PW_TEST_REPORTER = __filename;
  }

  printsToStdio() {
    return false;
  }

  onBegin(config, suite) {
    this.failsOnFlaky = config.failOnFlakyTests || process.argv.includes('--fail-on-flaky-tests');
    this.waiting = new Set(suite.allTests());
    const only = suite.allTests().flatMap(withParents).find((node) => node._only);
    if (only) this.report.focused(`${only.location.file}:${only.location.line}`);
  }

  onTestEnd(test) {
    // A failure may be retried, and a serial group is retried as a whole.
    if (test.results.length > test.retries || test.outcome() === 'expected') this.write(test);
  }

  onError(error) {
    if (/^(Error: )?No tests found|Testing stopped early after/.test(error.message)) return;
    const { file, line } = error.location || {};
    this.report.outside(file, { ...failure(error), line });
  }

  onEnd({ status }) {
    [...this.waiting].forEach((test) => this.write(test));
    if (status !== 'interrupted' && status !== 'timedout') this.report.end();
  }

  write(test) {
    if (!this.waiting.delete(test)) return;
    const [, project, , ...titles] = test.titlePath();
    const selector = titles.filter(Boolean).join(' › ');
    const result = test.results[test.results.length - 1] || { attachments: [] };
    const status = { skipped: 'skip', unexpected: 'fail' }[test.outcome()] || 'pass';
    // The limit of failures was reached, or its serial group or a project that it depends on failed.
    if (status === 'skip' && test.expectedStatus !== 'skipped') this.report.stops();
    if (this.failsOnFlaky && test.outcome() === 'flaky') this.report.fault('a test that passed on its retry fails the run');
    const skip = test.annotations.find(({ type }) => type === 'skip' || type === 'fixme') || {};
    // A test may be declared in a helper; it belongs to the file that was run.
    const { location } = withParents(test).filter((node) => node.location && /\.[cm]?[jt]sx?$/.test(node.location.file)).pop();
    const fields = status === 'fail' ? failure(result.error || { message: `Expected to fail, but ${result.status}.` }) : { message: skip.description || '' };
    this.report.test({
      name: project ? `[${project}] › ${selector}` : selector,
      selector,
      file: location.file,
      line: location.file === test.location.file ? test.location.line : undefined,
      status,
      ms: result.duration,
      artifacts: test.results.flatMap(({ attachments }) => attachments.map(({ path }) => path)).filter(Boolean),
      ...fields,
    });
  }
}

module.exports = Reporter;
