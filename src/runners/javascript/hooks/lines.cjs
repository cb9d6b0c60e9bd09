// Passes on what V8's counters say of the files with wanted lines. `regress` finds the lines in its ranges.
'use strict';

const { openSync, readFileSync, writeSync } = require('fs');
const path = require('path');
const { threadId } = require('worker_threads');
const { quietly } = require('./report.cjs');

const PROBE = path.dirname(__dirname);
const BUILT = /\/(dist|build|out)\//;
// Tests that share the process may replace it.
const { stringify } = JSON;

const question = quietly(() => JSON.parse(readFileSync(path.join(PROBE, 'lines.json'), 'utf8')))() || [];
const files = question.map(([file]) => file);
const isAsked = files.some((file) => /\.[cm]?[jt]sx?$/.test(file));
const seen = new Set();
let descriptor;

const mayBeBuiltFrom = (script, source) => BUILT.test(script) || (path.parse(script).name === path.parse(source).name && path.extname(script) !== path.extname(source));

function tell(reading) {
  writeSync(descriptor, `${stringify(reading)}\n`);
}

// `text` names the copy of the script's text, if that is not the source.
function note(script, text, functions) {
  if (!isAsked) return;
  descriptor = descriptor || openSync(path.join(PROBE, 'lines', `node.${process.pid}.${threadId}`), 'a');
  const file = files.indexOf(script);
  if (file >= 0) return tell({ file, text, ranges: functions.flatMap((it) => it.ranges).map((it) => [it.startOffset, it.endOffset, it.count]) });
  if (seen.has(script)) return;
  seen.add(script);
  files.forEach((source, file) => mayBeBuiltFrom(script, source) && tell({ file, ranges: [] }));
}

module.exports = { isAsked, note };
