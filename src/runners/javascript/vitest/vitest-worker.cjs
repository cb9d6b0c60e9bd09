// Loaded first by each worker of a Vitest that is being measured.
'use strict';

const vm = require('vm');

function measureWorker() {
  const { around } = require('./report.cjs');
  const { projectFile } = require('./uses-files.cjs');
  const measure = require('./uses.cjs').create();
  // The test file that is running, and the global object of the one before it.
  let file;
  let lastGlobal;

  const beginFile = (global) => {
    const state = global.__vitest_worker__;
    const now = state && projectFile(state.filepath);
    if (!now || now === file) return;
    if (file) measure.scope.kind = 'test';
    measure.enter('load', now);
    // Without isolation, it meets modules that earlier files have loaded.
    measure.scope.is_opaque = global === lastGlobal;
    [file, lastGlobal] = [now, global];
  };
  // Vitest compiles each module to an async function.
  for (const method of ['runInThisContext', 'runInContext']) {
    const run = vm[method];
    vm[method] = (code, ...rest) => {
      beginFile(method === 'runInContext' ? rest[0] : globalThis);
      const body = run(code, ...rest);
      if (typeof body !== 'function' || !file || projectFile((rest[rest.length - 1] || {}).filename) !== file) return body;
      return (...args) => {
        const done = Promise.resolve(body(...args));
        const loaded = () => measure.enter('test', file);
        done.then(loaded, loaded);
        return done;
      };
    };
  }
  require('module').syncBuiltinESMExports();

  // A worker may be killed once it has said that it is through.
  const sent = (message) => {
    const isThrough = message && (message.type === 'testfileFinished' || message.taskId !== undefined);
    if (!isThrough || !file) return;
    measure.scope.kind = 'test';
    measure.save();
    file = undefined;
  };
  if (process.send) around(process, 'send', sent);
  around(require('worker_threads').MessagePort.prototype, 'postMessage', sent);
}

// What the tests start inherits these options.
const at = process.execArgv.indexOf(__filename);
if (at > 0) {
  process.execArgv.splice(at - 1, 2);
  try {
    measureWorker();
  } catch (_) {
    // Its test files stay unmeasured.
  }
}
