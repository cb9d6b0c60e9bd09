// Loaded first by each worker of a Vitest that is being traced.
'use strict';

// What the tests start inherits these options.
const at = process.execArgv.indexOf(__filename);
if (at > 0) {
  process.execArgv.splice(at - 1, 2);
  require('./trace.cjs').vitestWorker();
}
