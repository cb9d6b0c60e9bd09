// Node reports only a test's first failure. This keeps the others, such as that of its `after` hook.
'use strict';

const { explain } = require('./failure.cjs');
const { around } = require('./report.cjs');

const failedTests = [];
// By a test's first error.
const later = new WeakMap();

// Calls `beforeStatus` just before a failure makes Node set the exit status.
function observeFailures(beforeStatus) {
  const streams = new WeakSet();
  function fails(error) {
    const test = this.hookType ? testOf(this) : this;
    if (!test) return;
    if (test.error) return later.set(test.error, [...(later.get(test.error) || []), error]);
    if (test !== this) return;
    failedTests.push(test);
    if (streams.has(test.reporter)) return;
    streams.add(test.reporter);
    test.reporter.prependOnceListener(test.reporter.summary ? 'test:summary' : 'test:fail', () => beforeStatus());
  }
  // The class is not public, but each test is an async resource. The root comes first.
  const init = (_id, type, _trigger, root) => {
    if (type !== 'Test' || !root.runHook || !root.fail) return;
    hook.disable();
    around(Object.getPrototypeOf(root), 'fail', fails);
  };
  const hook = require('async_hooks').createHook({ init }).enable();
}

// The failed test for which `hook` runs.
const testOf = (hook) => failedTests.find((test) => test.signal === hook.getRunArgs().ctx.signal);

// What else went wrong in the test that failed with `first`. Node runs a failed hook twice, and wraps its error.
function laterFailures(first) {
  const causes = (later.get(first) || []).filter(({ failureType }) => !['subtestsFailed', 'cancelledByParent'].includes(failureType));
  const [own, ...others] = [first, ...causes].map(faultOf);
  return others.filter(({ message }, at) => ![own, ...others.slice(0, at)].some((other) => other.message === message));
}

function faultOf(error) {
  // Their number is left out, so that mending one of them makes no new failure.
  if (error.failureType === 'subtestsFailed') return { message: 'a subtest failed' };
  return explain(error.cause === undefined ? error : error.cause);
}

module.exports = { faultOf, laterFailures, observeFailures };
