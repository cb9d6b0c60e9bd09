// The test files that need not run, if this run is of a part of the suite.
'use strict';

const { readFileSync, realpathSync } = require('fs');
const path = require('path');
const { quietly } = require('./report.cjs');

const asked = quietly(() => JSON.parse(readFileSync(path.join(__dirname, '..', 'skipped.json'), 'utf8')))();
const unloaded = new Set(asked && asked.unloaded);
const skipped = new Set(asked && [...unloaded, ...Object.keys(asked.tests)]);

const isAmong = (files) => (file) => Boolean(file) && (files.has(file) || files.has(quietly(realpathSync)(file)));

// Where a project's own coverage tool may write.
const SPARE = path.join(__dirname, '..', 'coverage');

// A part of the suite meets no threshold, and its report must not replace the whole's.
function divertCoverage(script) {
  if (!asked || !/\/(c8|nyc)\/bin\/(c8|nyc)\.js$/.test(script)) return;
  const theirs = /^(-o|--(temp-dir|temp-directory|reports?-dir))(=|$)/;
  const words = process.argv.slice(2);
  const isValue = (at) => at > 0 && theirs.test(words[at - 1]) && !words[at - 1].includes('=');
  const kept = words.filter((word, at) => !theirs.test(word) && !isValue(at) && !/^--(check-coverage|100)(=true)?$/.test(word));
  const temp = /c8[^/]*$/.test(process.argv[1]) ? 'temp-directory' : 'temp-dir';
  process.argv.splice(2, Infinity, `--${temp}=${SPARE}/raw`, `--report-dir=${SPARE}`, '--check-coverage=false', ...kept);
}

module.exports = {
  divertCoverage,
  isPart: Boolean(asked),
  // The files that are left are to be loaded, and none of their tests run. This filter of names sees to that.
  noName: asked && asked.only_loads && '^(?!)$',
  isSkipped: isAmong(skipped),
  staysUnloaded: isAmong(unloaded),
};
