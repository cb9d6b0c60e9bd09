// Playwright Test, which adds the reporter in PW_TEST_REPORTER to the project's own.
'use strict';

const { closeAccount, isOwnCode } = require('./ending.cjs');
const { withdraw } = require('./environment.cjs');
const { failing, withoutStack } = require('./failure.cjs');
const { around, claim, quietly } = require('./report.cjs');

const withParents = (node) => (node ? [node, ...withParents(node.parent)] : []);

function failure(error = {}) {
  const place = error.location ? `\n    at ${error.location.file}:${error.location.line}:${error.location.column}` : '';
  // The rest of a call log differs from run to run, and is in the stack too.
  const message = withoutStack(error.message || error.value || '').replace(/^Error: /, '').replace(/(\nCall log:\n.*)[^]*/, '$1');
  return { message, trace: (error.stack || '') + place };
}

// Projects that share a name, or have none, are told apart by their order.
function variantOf(project, projects) {
  const isShared = projects.filter(({ name }) => name === project.name).length > 1;
  return isShared ? `${project.name || 'project'} ${projects.indexOf(project) + 1}` : project.name || undefined;
}

// The class is not public. Later versions bundle it with others.
function suiteClass() {
  const files = Object.keys(require.cache).filter((file) => /\/(playwright|@playwright\/test)\/lib\/common\/(test|index)\.js$/.test(file));
  return files.map((file) => classIn(require.cache[file].exports)).find(Boolean);
}

const classIn = (exports) => exports.Suite || (exports.test && exports.test.Suite);

class Reporter {
  constructor() {
    delete process.env.PW_TEST_REPORTER;
    this.report = quietly(claim)('playwright');
    this.waiting = new Set();
    quietly(() => this.observeFocus())();
    for (const name of ['onBegin', 'onTestEnd', 'onError', 'onEnd']) this[name] = quietly(this[name]);
  }

  static watch() {
    const isRun = process.argv[2] === 'test' && !process.argv.includes('--list');
    if (isRun && [undefined, '', __filename].includes(process.env.PW_TEST_REPORTER)) process.env.PW_TEST_REPORTER = __filename;
    else withdraw();
  }

  // A reporter is shown only the tests that a `.only` has left.
  observeFocus() {
    const reporter = this;
    around(suiteClass().prototype, '_getOnlyItems', function () {
      if (!this.parent) reporter.declared = this.allTests();
    });
  }

  printsToStdio() {
    return false;
  }

  onBegin(config, suite) {
    this.failsOnFlaky = config.failOnFlakyTests || process.argv.includes('--fail-on-flaky-tests');
    this.config = config;
    this.tests = suite.allTests();
    this.waiting = new Set(this.tests);
    const only = suite.allTests().flatMap(withParents).find((node) => node._only);
    const kept = new Set(suite.allTests().map(({ id }) => id));
    const isUnderFocus = (test) => withParents(test).some((node) => node._only);
    const isHeldBack = (test) => !kept.has(test.id) && test.expectedStatus !== 'skipped' && !(config.shard && isUnderFocus(test));
    if (only && (!this.declared || this.declared.some(isHeldBack))) this.report.focused(`${only.location.file}:${only.location.line}`);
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
    const failed = this.tests.filter((test) => !test.ok()).length;
    closeAccount(this.report, { tests: this.tests.length, failed });
    if (failed && this.config.reporter.some(([file]) => isOwnCode(file))) this.report.finalCheck('the verdict of a reporter');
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
    const errors = () => (result.errors.length ? result.errors : [{ message: `Expected to fail, but ${result.status}.` }]);
    const fields = status === 'fail' ? failing(errors().map(failure)) : { message: skip.description || '' };
    this.report.test({
      name: project ? `[${project}] › ${selector}` : selector,
      selector,
      variant: variantOf(test.parent.project(), this.config.projects),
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
