// What goes wrong between a runner's last result and the end of its process, where a failed test masks the status.
'use strict';

const { around, quietly } = require('./report.cjs');

const isOwnCode = (file) => file.startsWith('/') && !file.includes('/node_modules/') && !file.startsWith(__dirname);

function isCalledByProject() {
  const places = new Error().stack.match(/(?<=[( ]|file:\/\/)\/(?!\/).*(?=:\d+:\d+\)?$)/gm) || [];
  return places.some(isOwnCode);
}

// Notes an uncaught error, or an exit that the project calls for. `onStatus` gets the status of any other failing exit.
function seeOut(report, onStatus = () => {}) {
  const judge = quietly((code = process.exitCode) => {
    const status = Number(code || 0);
    if (status && isCalledByProject()) report.fault("the project's own code ended the runner");
    else if (status) onStatus(status);
  });
  around(process, 'emit', (event) => {
    if (event === 'unhandledRejection' || event === 'uncaughtException') report.fault('an error followed the last test');
    // Other listeners may yet change the status, so this one comes last.
    if (event === 'exit') process.on('exit', () => judge());
  });
  // A listener that exits keeps the later ones from running.
  around(process, 'exit', (code) => process._exiting && judge(code));
}

// Writes the runner's `tally`. `code` is the exit status that its failures give.
function closeAccount(report, tally, code = 1) {
  report.tally(tally);
  if (!tally.failed) return;
  report.write({ event: 'failure_status', code });
  seeOut(report, (status) => [1, code].includes(status) || report.tally({ ...tally, odd_status: status }));
}

// For a moment at which the runner has not set a status itself.
function demandNoStatus(report, status = process.exitCode) {
  if (Number(status)) report.fault(`something beside the tests set the exit status to ${status}`);
}

module.exports = { closeAccount, demandNoStatus, isOwnCode, seeOut };
