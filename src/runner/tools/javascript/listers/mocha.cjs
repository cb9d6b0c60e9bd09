// A Mocha reporter for a dry run. It lists the files that have tests, and those that are only loaded.
'use strict';

const fs = require('fs');
const path = require('path');

module.exports = function Lister(runner, options) {
  const tested = new Set();
  const note = (test) => tested.add(path.resolve(test.file));
  runner.on('pass', note).on('pending', note);
  // A hook outside any `describe` serves the tests of every file.
  const root = runner.suite;
  const hooks = [root._beforeAll, root._beforeEach, root._afterEach, root._afterAll].flat();
  runner.on('end', () => {
    const loaded = options.files.map((file) => path.resolve(file));
    const isEntangled = hooks.some((hook) => hook.file && tested.has(path.resolve(hook.file)));
    if (isEntangled || [...tested].some((file) => !loaded.includes(file))) return;
    const units = [...tested].map((file) => ({ path: file, has_tests: true }));
    const shared = loaded.filter((file) => !tested.has(file));
    fs.writeFileSync(path.join(__dirname, 'answer'), JSON.stringify({ units, shared }));
  });
};
