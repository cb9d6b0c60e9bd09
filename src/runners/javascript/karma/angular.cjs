// Angular's program, which runs Karma or Vitest in its own process.
'use strict';

const { statSync } = require('fs');
const path = require('path');
const { withdraw } = require('./environment.cjs');
const { quietly } = require('./report.cjs');

const isFile = quietly((file) => statSync(file).isFile());

function watch() {
  const words = process.argv.slice(2);
  if (!['test', 't'].includes(words[0])) return;
  withdraw();
  const included = words.filter((word) => word.startsWith('--include=')).map((word) => path.resolve(word.slice('--include='.length)));
  require('./karma.cjs').watchInside('angular', included.every(isFile) ? included : []);
  quietly(require('./vitest.cjs').watchInside)('angular');
}

module.exports = { watch };
