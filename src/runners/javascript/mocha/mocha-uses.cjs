// Tells the measuring where Mocha's test files begin, and leaves out those that need not run. All are loaded, as one may set up the others.
'use strict';

const { EventEmitter } = require('events');
const path = require('path');
const { passOn } = require('./environment.cjs');
const { around, quietly } = require('./report.cjs');
const skipping = require('./skipping.cjs');
const uses = require('./uses.cjs');

const rootHooks = (root) => ['_beforeAll', '_beforeEach', '_afterEach', '_afterAll'].flatMap((name) => root[name]).length;

function begin() {
  passOn((args) => args.some((word) => /\/mocha\/lib\/nodejs\/worker\.c?js$/.test(word)), { REGRESS_WORKER_HOOK: 'mocha-uses.cjs' });
  const measure = observe(false);
  // Global teardown comes after the last event.
  if (measure) process.on('exit', () => measure.save());
}

const beginInWorker = () => observe(true);

function observe(isWorker) {
  const measure = uses.create({ sharesState: true });
  if (measure) measure.guarded(() => measure.calls.count());
  let isRunning = false;
  let loading;
  // A hook outside all suites concerns every test.
  const noteRootHooks = () => {
    if (loading && measure && rootHooks(loading.root) > loading.hooks) measure.scope.read.add(loading.file);
    loading = undefined;
  };
  const stop = around(EventEmitter.prototype, 'emit', function (event, _context, file) {
    if (isRunning) return;
    if (event === 'pre-require' && this.root && file) {
      noteRootHooks();
      loading = { root: this, file: path.resolve(file), hooks: rootHooks(this) };
    } else if (event === 'start' && this.suite && this.runSuite) {
      noteRootHooks();
      if (!isWorker) stop();
      isRunning = true;
      this.prependListener('end', () => (isRunning = false));
      if (skipping.isPart) leaveOut(this);
      // In parallel mode the events are those of the workers, told again.
      if (measure && !(this.isParallelMode && this.isParallelMode())) follow(this, measure);
    }
  });
  return measure;
}

function leaveOut(runner) {
  const { suite: root } = runner;
  const isWanted = ({ file }) => !skipping.isSkipped(file);
  const before = runner.grepTotal(root);
  root.tests = root.tests.filter(isWanted);
  root.suites = root.suites.filter(isWanted);
  runner.total -= before - runner.grepTotal(root);
  if (runner._opts) runner._opts.failZero = false;
}

function follow(runner, measure) {
  let current;
  const began = quietly(({ file, parent }) => {
    if (!file || !parent || !parent.root || file === current) return;
    current = file;
    measure.enter('test', path.resolve(file));
  });
  for (const event of ['suite', 'test', 'pending']) runner.prependListener(event, began);
  runner.prependListener('end', () => measure.save());
}

module.exports = { begin, beginInWorker };
