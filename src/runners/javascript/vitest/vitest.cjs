// Vitest. What it tells its reporters is overheard, since naming a reporter would displace the project's.
'use strict';

const { readFileSync } = require('fs');
const path = require('path');
const { pathToFileURL } = require('url');
const { closeAccount, isOwnCode } = require('./ending.cjs');
const { withdraw } = require('./environment.cjs');
const { explain, failing, lineIn } = require('./failure.cjs');
const { around, claim, isNarrowing, open, quietly } = require('./report.cjs');
const source = require('./source.cjs');

const CLASS_IMPORT = /([\w$]+) as Vitest\b[^}]*\} from ['"]([^'"]+)/;

let vitest;
let report;
// The runner that starts Vitest in its own process, once for each of its projects.
let host;
let onAdopted = () => {};
let hasEnded = false;
const settled = new Set();
const noted = new Set();

function watch(script, isSelective) {
  withdraw();
  // These run no test, and may report those of an earlier run.
  if (['list', 'bench', 'init'].includes(process.argv[2]) || process.argv.some((word) => /^--merge-?reports/i.test(word))) return;
  if (isSelective) onAdopted = quietly(require('./vitest-uses.cjs').begin());
  setImmediate(() => observe(script).catch(() => {}));
}

function watchInside(runner) {
  host = runner;
  observe(require.resolve('vitest/package.json', { paths: [process.cwd()] })).catch(() => {});
}

// `file` is any one of Vitest's package.
async function observe(file) {
  const dist = path.join(file.slice(0, file.lastIndexOf('/vitest/')), 'vitest', 'dist');
  const load = (name) => import(pathToFileURL(path.join(dist, name)).href);
  // The class is not public, but the public module names the chunk that has it.
  const [, name, chunk] = CLASS_IMPORT.exec(readFileSync(path.join(dist, 'node.js'), 'utf8')) || [];
  if (chunk) return around((await load(chunk))[name].prototype, 'report', overhear);
  // Older versions show their instance only to reporters.
  for (const Reporter of Object.values((await load('reporters.js')).ReportersMap)) {
    around(Reporter.prototype, 'onInit', (instance) => {
      if (!vitest && adopt(instance)) around(instance, 'report', overhear);
    });
  }
}

function adopt(instance) {
  [vitest, hasEnded] = [instance, false];
  [settled, noted].forEach((seen) => seen.clear());
  report = host ? open(host) : claim('vitest');
  if (!report) return false;
  onAdopted(vitest);
  // Older versions exit on the spot when they find no tests.
  process.on('exit', quietly((code) => vitest.state.getFiles().length === 0 && (code || vitest.config.passWithNoTests) && end()));
  return true;
}

function overhear(event, updates, steps) {
  if (!vitest || (host && hasEnded && this !== vitest && event === 'onInit')) adopt(this);
  if (this !== vitest || !report) return;
  if (event === 'onFinished' || event === 'onTestRunEnd') end();
  if (event !== 'onTaskUpdate') return;
  const tasksOf = (list) => list.map(([id]) => vitest.state.idMap.get(id)).filter(Boolean);
  // A test is marked as passed before its `afterEach` hooks run. Older versions do not say when these are through.
  const finished = steps ? steps.filter(([, step]) => step === 'test-finished') : updates;
  for (const task of tasksOf(finished).filter((task) => !task.tasks && stateOf(task) === 'pass')) {
    const file = keyOf(task.file);
    if (!settled.has(file) && isFirstTime(noted, task)) report.testSoFar(file, () => fieldsOf(task));
  }
  const ended = steps ? steps.filter(([, step]) => step === 'suite-finished') : updates;
  tasksOf(ended).filter((task) => task.filepath && ['pass', 'fail'].includes(stateOf(task))).forEach(fileEnded);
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
  closeAccount(report, tally());
  if (hasFailed) noteFinalChecks();
}

function tally() {
  const tasks = vitest.state.getFiles().flatMap(below);
  const tests = tasks.filter((task) => !task.tasks && isCounted(task));
  const errors = tasks.filter((task) => task.tasks && errorsOf(task).length).length + vitest.state.getUnhandledErrors().length;
  // These are listed as skipped, and still lack their result.
  const unrun = tests.filter((task) => ['run', 'queued'].includes(task.mode) && !hasRun(task) && !['skip', 'todo'].includes(stateOf(task)));
  return { tests: tests.length + errors + unrun.length, failed: tests.filter((task) => stateOf(task) === 'fail').length + errors };
}

// These fail a run by setting the exit status, which Vitest has set by then.
function noteFinalChecks() {
  const configs = [vitest, ...(vitest.projects || [])].map(({ config }) => config);
  const isOwn = (reporter) => (Array.isArray(reporter) ? isOwnCode(reporter[0].replace(/^\.+/, '')) : typeof reporter === 'object');
  if (configs.some(({ globalSetup }) => [].concat(globalSetup || []).length)) report.finalCheck('the outcome of the global teardown');
  else if (vitest.config.reporters.some(isOwn)) report.finalCheck('the verdict of a reporter');
}

const stateOf = (task) => task.result && task.result.state;
const below = (task) => [task, ...(task.tasks || []).flatMap(below)];
const titlesOf = (task) => (!task || task.filepath ? [] : [...titlesOf(task.suite), task.name].filter(Boolean));
const errorsOf = ({ result = {} }) => result.errors || (result.error ? [result.error] : []);
const hasRun = (task) => ['pass', 'fail'].includes(stateOf(task));
const projectOf = (task) => (task.file || task).projectName || undefined;
// One file may be both run and checked for its types.
const variantOf = (task) => [projectOf(task), ((task.file || task).meta || {}).typecheck && 'types'].filter(Boolean).join(' ') || undefined;
const keyOf = (task) => `${projectOf(task)}\n${task.id}`;
const isFirstTime = (seen, task) => !seen.has(keyOf(task)) && seen.add(keyOf(task));

function isChosen(task) {
  const filter = vitest.config.testNamePattern;
  return !filter || [' ', ' > '].some((joint) => filter.test(titlesOf(task).join(joint)));
}

const isCounted = (task) => hasRun(task) || isChosen(task) || !isNarrowing(vitest.config.testNamePattern.source);

function fieldsOf(task, line) {
  const titles = titlesOf(task);
  const reason = task.mode === 'todo' ? 'todo' : task.result && task.result.note;
  return {
    name: titles.join(' > '),
    selector: `^${titles.map((title) => title.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replace(/\n/g, '\\n')).join('( | > )')}$`,
    variant: variantOf(task),
    file: task.file.filepath,
    line,
    status: hasRun(task) ? stateOf(task) : 'skip',
    ms: task.result && task.result.duration,
    ...(stateOf(task) === 'fail' ? failures(task) : { message: reason || '' }),
  };
}

// A soft assertion or a hook adds an error to the test's, and so does each retry.
function failures(task) {
  const all = errorsOf(task).map(failure);
  const isFirst = ({ message, trace }, at) => at === all.findIndex((other) => other.message === message && other.trace === trace);
  return failing(task.result.retryCount || task.result.repeatCount ? all.filter(isFirst) : all);
}

// Vitest's own frames are mapped back to the source; those in `stack` may not be.
function failure(error) {
  const isUncompared = error && error.expected === 'undefined' && error.actual === 'undefined';
  const fields = explain(isUncompared ? { ...error, showDiff: false } : error);
  const frames = ((error && error.stacks) || []).map(({ file, line, column }) => `    at ${file}:${line}:${column}`);
  return frames.length ? { ...fields, trace: frames.join('\n') } : fields;
}

function fileEnded(file) {
  if (!isFirstTime(settled, file)) return;
  const tasks = below(file);
  const tests = tasks.filter((task) => !task.tasks);
  const locate = source.locator();
  const lines = new Map(tests.map((task) => [task, task.location ? task.location.line : locate(file.filepath, titlesOf(task))]));
  report.finalTests(keyOf(file), tests.filter(isCounted).map((task) => fieldsOf(task, lines.get(task))));
  for (const group of tasks.filter((task) => task.tasks && errorsOf(task).length)) {
    const [error] = errorsOf(group);
    const fields = { ...failures(group), variant: variantOf(file) };
    const line = lineIn(`${fields.message}\n${fields.trace}`, file.filepath) || (error.loc && error.loc.line);
    report.outside(file.filepath, { ...fields, line, ...(group !== file && { name: titlesOf(group).join(' > ') }) });
  }
  // Vitest gives the same mode to a test that asks to be skipped and to one that a `.only` holds back.
  const skipsItself = ({ result }) => result && (result.pending || result.startTime);
  const isUnexplained = (task) => task.mode === 'skip' && !skipsItself(task) && isChosen(task) && !source.asksToSkip(file.filepath, titlesOf(task));
  const focus = tests.some(isUnexplained) && (source.focusIn(file.filepath) || source.focusInHelperOf(file.filepath));
  if (focus) report.focused(focus);
}

module.exports = { watch, watchInside };
