// A Playwright reporter for `--list`. It leaves out the projects that others bring along, such as a setup.
'use strict';

module.exports = class Lister {
  onBegin(_config, root) {
    const projects = root.suites.filter((suite) => suite.allTests().length > 0);
    const broughtAlong = projects.map((suite) => suite.project()).flatMap(({ dependencies, teardown }) => [...dependencies, teardown]);
    const files = projects.filter((suite) => !broughtAlong.includes(suite.project().name)).flatMap((suite) => suite.suites);
    const units = files.map((suite) => ({
      path: suite.location.file,
      has_tests: suite.allTests().some((test) => test.location.file === suite.location.file),
    }));
    require('fs').writeFileSync(require('path').join(__dirname, 'answer'), JSON.stringify({ units }));
  }
};
