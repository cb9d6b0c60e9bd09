// What the runners' tracers share: changes to the command line of this process.
'use strict';

const path = require('path');

// Where a project's own coverage tool may write.
const SPARE = path.join(__dirname, '..', 'coverage');

const dropArguments = (pattern) => (process.argv = process.argv.filter((word, at) => at < 2 || !pattern.test(word)));

function addArguments(...words) {
  const end = process.argv.indexOf('--');
  process.argv.splice(end < 0 ? process.argv.length : end, 0, ...words);
}

function watch(script) {
  if (/\/(c8|nyc)\/bin\/(c8|nyc)\.js$/.test(script)) divertCoverage();
}

// One file meets no threshold, and its report must not replace the project's.
function divertCoverage() {
  const theirs = /^(-o|--(temp-dir|temp-directory|reports?-dir))(=|$)/;
  const words = process.argv.slice(2);
  const isValue = (at) => at > 0 && theirs.test(words[at - 1]) && !words[at - 1].includes('=');
  const kept = words.filter((word, at) => !theirs.test(word) && !isValue(at) && !/^--(check-coverage|100)(=true)?$/.test(word));
  const temp = /c8[^/]*$/.test(process.argv[1]) ? 'temp-directory' : 'temp-dir';
  process.argv.splice(2, Infinity, `--${temp}=${SPARE}/raw`, `--report-dir=${SPARE}`, '--check-coverage=false', ...kept);
}

module.exports = { addArguments, dropArguments, watch };
