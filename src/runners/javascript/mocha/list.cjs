// A Mocha reporter for a dry run. It lists the files that have tests, and those that are only loaded.
'use strict';

const { EventEmitter } = require('events');
const fs = require('fs');
const path = require('path');

const HOOKS = ['beforeAll', 'beforeEach', 'afterEach', 'afterAll'];

// A hook outside any `describe` serves the tests of every file. Only the root suite's events show which file added it.
const hookFiles = [];
let loading;
const { emit } = EventEmitter.prototype;
EventEmitter.prototype.emit = function (event, ...values) {
  if (this.root === true && event === 'pre-require') loading = values[1] && path.resolve(values[1]);
  if (this.root === true && HOOKS.includes(event)) hookFiles.push(loading);
  return emit.call(this, event, ...values);
};

module.exports = function Lister(runner, options) {
  const tested = new Set();
  const note = (test) => tested.add(path.resolve(test.file));
  runner.on('pass', note).on('pending', note);
  const hooks = HOOKS.flatMap((name) => runner.suite[`_${name}`]);
  runner.on('end', () => {
    const loaded = options.files.map((file) => path.resolve(file));
    const isEntangled = hookFiles.length < hooks.length || hookFiles.some((file) => tested.has(file));
    if (isEntangled || [...tested].some((file) => !loaded.includes(file))) return;
    const units = [...tested].map((file) => ({ path: file, has_tests: true }));
    const shared = loaded.filter((file) => !tested.has(file));
    fs.writeFileSync(path.join(__dirname, 'answer'), JSON.stringify({ units, shared }));
  });
};
