// Adds to the result of a test file what only Jest's framework knows, in the process that runs the file.
'use strict';

const { lineIn } = require('./failure.cjs');
const { quietly } = require('./report.cjs');

// What stands in for `exports`, if they are the framework.
function observeCircus(request, exports) {
  if (!/\/jest-circus\/(build\/)?runner\.js$/.test(request)) return undefined;
  const run = exports.default || exports;
  const observed = (globalConfig, config, environment, runtime, file, ...rest) =>
    run(globalConfig, config, environment, runtime, file, ...rest).then((result) => {
      quietly(annotate)(result, environment.global, file);
      return result;
    });
  return exports.default ? Object.create(exports, { default: { value: observed, enumerable: true } }) : observed;
}

const testsOf = (block, isSkipped) =>
  block.children.flatMap((child) => {
    const skips = isSkipped || child.mode === 'skip';
    return child.children ? testsOf(child, skips) : { test: child, skips };
  });

// Both lists go by the order of the results. Formatting a stack is slow, so only a failed test gets its line from one.
function annotate(result, sandbox, file) {
  if (!result.numPendingTests && !result.numFailingTests) return;
  const state = sandbox[Object.getOwnPropertySymbols(sandbox).find((key) => key.description === 'JEST_STATE_SYMBOL')];
  const tests = testsOf(state.rootDescribeBlock, false);
  if (tests.length !== result.testResults.length) return;
  result.regress = {
    unfocused: tests.flatMap(({ test, skips }, at) => (state.hasFocusedTests && !skips && !test.mode ? at : [])),
    lines: tests.map(({ test }) => (test.errors.length && lineIn(test.asyncError.stack, file)) || 0),
  };
}

module.exports = { observeCircus };
