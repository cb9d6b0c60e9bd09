// Measures the process that Node's own runner starts for one test file.
'use strict';

const path = require('path');
const { around } = require('./report.cjs');
const uses = require('./uses.cjs');

// Returns what to call once the file has declared a test.
function beginInTestFile() {
  const measure = uses.create();
  if (!measure) return () => {};
  const file = path.resolve(process.argv[1]);
  measure.enter('load', file);
  // Other listeners may yet run the project's code.
  const save = () => {
    Object.assign(measure.scope, { kind: 'test', file });
    measure.save();
  };
  around(process, 'emit', (event) => event === 'exit' && process.on('exit', save));
  around(process, 'reallyExit', save);
  return () => measure.scope.kind === 'load' && measure.enter('test', file);
}

// Reporters and global set-up run in the runner's own process.
function begin() {
  const measure = uses.create();
  if (measure) measure.saveAtExit();
}

module.exports = { begin, beginInTestFile };
