// Traces Mocha, which is made to run its test files in this process.
'use strict';

const { EventEmitter } = require('events');
const path = require('path');
const { Measure } = require('./measure.cjs');
const { around } = require('./report.cjs');
const { addArguments, dropArguments } = require('./trace.cjs');

function trace() {
  dropArguments(/^(-p|--parallel(=.*)?)$/);
  addArguments('--no-parallel');
  const measure = new Measure();
  around(EventEmitter.prototype, 'emit', function (event, _context, file) {
    if (event !== 'pre-require' || !this.root || !file) return;
    measure.addTestFile(path.resolve(file));
    measure.begin();
  });
}

module.exports = { trace };
