// Traces Node's own runner, in the process that runs the test files.
'use strict';

const path = require('path');
const { Measure } = require('./measure.cjs');

function trace() {
  const measure = new Measure();
  process.argv.slice(1).forEach((file) => measure.addTestFile(path.resolve(file)));
  measure.begin();
}

module.exports = { trace };
