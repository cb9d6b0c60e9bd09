// `node --test` has no option to stop at a failure. Once a file has failed, those that have not started run nothing.
'use strict';

const { Report, around, quietly } = require('./report.cjs');

const REPORT = 'REGRESS_NODE_REPORT=';

function watch() {
  if (!process.env.REGRESS_BAIL || !process.execArgv.includes('--test')) return;
  delete process.env.REGRESS_BAIL;
  let hasFailed = false;
  let hasStopped = false;
  around(require('child_process').ChildProcess.prototype, 'spawn', function (options) {
    if (!options.envPairs.some((pair) => pair.startsWith('NODE_TEST_CONTEXT='))) return;
    if (!hasFailed) return void this.once('exit', (code) => (hasFailed = hasFailed || code !== 0));
    Object.assign(options, { file: '/bin/sh', args: ['sh', '-c', ':'] });
    if (hasStopped) return;
    hasStopped = true;
    this.once('exit', quietly(() => {
      const report = options.envPairs.find((pair) => pair.startsWith(REPORT));
      new Report(report.slice(REPORT.length)).write({ event: 'stops' });
    }));
  });
  // A run that has left files out must never pass.
  process.on('exit', () => hasStopped && (process.exitCode = process.exitCode || 1));
}

module.exports = { watch, watchChild: () => false };
