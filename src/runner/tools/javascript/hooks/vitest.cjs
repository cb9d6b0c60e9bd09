// Vitest. What it tells its reporters is overheard, since naming a reporter would displace the project's.
'use strict';

const { readFileSync } = require('fs');
const path = require('path');
const { pathToFileURL } = require('url');
const { around, claim, explain, isNarrowing, lineIn, quietly, withdraw } = require('./report.cjs');
const source = require('./source.cjs');

const CLASS_IMPORT = /([\w$]+) as Vitest\b[^}]*\} from ['"]([^'"]+)/;

let vitest;
let report;
let onAdopted = () => {};
let hasEnded = false;
const written = new Set();

function watch(script, isTraced) {
  if (isTraced) onAdopted = quietly(require('./vitest-trace.cjs').trace());
  const dist = path.join(script.slice(0, script.lastIndexOf('/vitest/')), 'vitest', 'dist');
  const load = (name) => import(pathToFileURL(path.join(dist, name)).href);
  const observe = async () => {
    // The class is not public, but the public module names the chunk that has it.
    const [, name, chunk] = CLASS_IMPORT.exec(readFileSync(path.join(dist, 'node.js'), 'utf8')) || [];
    if (chunk) return around((await load(chunk))[name].prototype, 'report', overhear);
    // Older versions show their instance only to reporters.
    for (const Reporter of Object.values((await load('reporters.js')).ReportersMap)) {
      around(Reporter.prototype, 'onInit', (instance) => {
        if (!vitest && adopt(instance)) around(instance, 'report', overhear);
      });
    }
  };
  setImmediate(() => observe().catch(() => {}));
}

function adopt(instance) {
  vitest = instance;
  report = claim('vitest');
  if (!report) return false;
  withdraw();
  onAdopted(vitest);
  for (const { config } of [vitest, ...(vitest.projects || [])]) config.includeTaskLocation = true;
  // Older versions exit on the spot when they find no tests.
  process.on('exit', quietly(() => vitest.state.getFiles().length === 0 && end()));
  return true;
}

function overhear(event, updates) {
  if (!vitest) adopt(this);
  if (this !== vitest || !report) return;
  if (event === 'onFinished' || event === 'onTestRunEnd') end();
  if (event !== 'onTaskUpdate') return;
  for (const task of updates.map(([id]) => vitest.state.idMap.get(id)).filter(Boolean)) {
    // A failure is final only when its file has ended: the test may be retried.
    if (task.filepath && ['pass', 'fail'].includes(stateOf(task))) fileEnded(task);
    else if (!task.tasks && stateOf(task) === 'pass' && !task.repeats) write(task);
  }
}

function end() {
  if (hasEnded) return;
  hasEnded = true;
  vitest.state.getFiles().forEach(quietly(fileEnded));
  for (const error of vitest.state.getUnhandledErrors()) {
    const file = error && error.VITEST_TEST_PATH;
    report.outside(file ? path.resolve(vitest.config.root, file) : undefined, explain(error));
  }
  const { bail, coverage = {} } = vitest.config;
  if (bail > 0 || (vitest.projects || []).some(({ config }) => config.bail > 0)) report.stops();
  // Older versions keep the thresholds among the other settings.
  const hasThreshold = coverage.thresholds || ['lines', 'functions', 'branches', 'statements', '100'].some((name) => coverage[name]);
  const hasFailed = vitest.state.getFiles().some((file) => stateOf(file) === 'fail');
  if (hasFailed && coverage.enabled && hasThreshold && !coverage.reportOnFailure) report.fault('a coverage threshold went unchecked');
  report.end();
}

const stateOf = (task) => task.result && task.result.state;
const below = (task) => [task, ...(task.tasks || []).flatMap(below)];
const titlesOf = (task) => (!task || task.filepath ? [] : [...titlesOf(task.suite), task.name].filter(Boolean));
const errorOf = ({ result }) => result && (result.errors ? result.errors[0] : result.error);
const lineOf = (task) => (task.location ? task.location.line : source.lineOfTitle(task.file.filepath, task.name));

function isChosen(task) {
  const filter = vitest.config.testNamePattern;
  return !filter || [' ', ' > '].some((joint) => filter.test(titlesOf(task).join(joint)));
}

function isFirstTime(task) {
  const key = `${(task.file || task).projectName}\n${task.id}`;
  return !written.has(key) && written.add(key);
}

function write(task) {
  if (!isFirstTime(task)) return;
  const state = stateOf(task);
  const hasRun = state === 'pass' || state === 'fail';
  if (!hasRun && !isChosen(task) && isNarrowing(vitest.config.testNamePattern.source)) return;
  const titles = titlesOf(task);
  const reason = task.mode === 'todo' ? 'todo' : task.result && task.result.note;
  report.test({
    name: titles.join(' > '),
    selector: `^${titles.map((title) => title.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replace(/\n/g, '\\n')).join('( | > )')}$`,
    file: task.file.filepath,
    line: lineOf(task),
    status: hasRun ? state : 'skip',
    ms: task.result && task.result.duration,
    ...(state === 'fail' ? failure(errorOf(task)) : { message: reason || '' }),
  });
}

// Vitest's own frames are mapped back to the source; those in `stack` may not be.
function failure(error) {
  const isUncompared = error && error.expected === 'undefined' && error.actual === 'undefined';
  const fields = explain(isUncompared ? { ...error, showDiff: false } : error);
  const frames = ((error && error.stacks) || []).map(({ file, line, column }) => `    at ${file}:${line}:${column}`);
  return frames.length ? { ...fields, trace: frames.join('\n') } : fields;
}

function fileEnded(file) {
  const tasks = below(file);
  const tests = tasks.filter((task) => !task.tasks);
  tests.forEach(write);
  for (const group of tasks.filter((task) => task.tasks && errorOf(task) && isFirstTime(task))) {
    const error = errorOf(group);
    const fields = failure(error);
    const line = lineIn(`${fields.message}\n${fields.trace}`, file.filepath) || (error.loc && error.loc.line);
    report.outside(file.filepath, { ...fields, line, ...(group !== file && { name: titlesOf(group).join(' > ') }) });
  }
  const wasHeldBack = (task) => task.mode === 'skip' && isChosen(task) && !source.asksToSkip(file.filepath, lineOf(task));
  if (tests.some(wasHeldBack)) report.focused(source.focusIn(file.filepath));
}

module.exports = { watch };
