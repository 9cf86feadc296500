// AngularJS with its Material widgets, over a JSON API on Express.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const SERVER = `
const { readFileSync, writeFileSync } = require('node:fs');
const express = require('express');

const load = () => JSON.parse(readFileSync('projects.json', 'utf8'));
const save = (projects) => writeFileSync('projects.json', JSON.stringify(projects));
const app = express().use(express.json(), express.static('.'), express.static(process.env.NODE_PATH));
app.get('/api/projects', (request, response) => response.json(load()));
app.post('/api/projects', ({ body }, response) => {
  if (load().some((one) => one.name === body.name)) return response.status(409).json({ name: 'unique' });
  save([...load(), body]);
  response.status(201).json(body);
});
app.put('/api/projects/:name', ({ body, params }, response) => {
  save(load().map((one) => (one.name === params.name ? body : one)));
  response.json(body);
});
app.delete('/api/projects/:name', ({ params }, response) => {
  save(load().filter((one) => one.name !== params.name));
  response.sendStatus(204);
});
app.listen(process.env.PORT, '127.0.0.1');
`;
const PAGE = `<!doctype html>
<title>Projects</title>
<link rel="stylesheet" href="angular-material/angular-material.min.css">
<body ng-app="desk" ng-controller="Projects as desk" ng-cloak>
  <md-toolbar><div class="md-toolbar-tools"><h1>Projects</h1></div></md-toolbar>
  <md-content layout-padding>
    <form name="desk.form" ng-submit="desk.form.$valid && desk.create()" novalidate>
      <md-input-container class="md-block">
        <label>Name</label>
        <input name="name" ng-model="desk.draft.name" ng-change="desk.form.name.$setValidity('unique', true)" required>
        <div ng-messages="desk.form.name.$error">
          <div ng-message="required">This is required.</div>
          <div ng-message="unique">Another project has this name.</div>
        </div>
      </md-input-container>
      <md-input-container class="md-block">
        <label>Type</label>
        <md-select ng-model="desk.draft.type">
          <md-option ng-repeat="type in ['Application', 'Website']" ng-value="type">{{ type }}</md-option>
        </md-select>
      </md-input-container>
      <md-button type="submit" class="md-raised md-primary">Create</md-button>
    </form>
    <md-list>
      <md-list-item ng-repeat="one in desk.projects">
        <p>{{ one.name }} ({{ one.type }})</p>
        <md-switch class="md-secondary" ng-model="one.shared" ng-change="one.$update()"
          aria-label="Share {{ one.name }}"></md-switch>
        <md-button class="md-secondary md-warn" ng-click="desk.remove(one, $event)"
          aria-label="Remove {{ one.name }}">Remove</md-button>
      </md-list-item>
    </md-list>
  </md-content>
  <script src="angular/angular.min.js"></script>
  <script src="angular-animate/angular-animate.min.js"></script>
  <script src="angular-aria/angular-aria.min.js"></script>
  <script src="angular-messages/angular-messages.min.js"></script>
  <script src="angular-resource/angular-resource.min.js"></script>
  <script src="angular-material/angular-material.min.js"></script>
  <script>
    const needs = ['ngMaterial', 'ngMessages', 'ngResource'];
    angular.module('desk', needs).controller('Projects', function ($resource, $mdDialog, $mdToast) {
      const Project = $resource('/api/projects/:name', {}, {
        update: { method: 'PUT', params: { name: '@name' } },
      });
      this.projects = Project.query();
      this.draft = {};
      this.create = () => Project.save(this.draft, (project) => {
        this.projects.push(project);
        this.draft = {};
        this.form.$setPristine();
        this.form.$setUntouched();
        $mdToast.showSimple('Project created');
      }, ({ status }) => {
        if (status === 409) this.form.name.$setValidity('unique', false);
        else $mdToast.showSimple('Could not create the project');
      });
      this.remove = (project, event) => {
        const question = $mdDialog.confirm().title('Delete this project?').textContent('This cannot be undone.');
        $mdDialog.show(question.targetEvent(event).ok('Delete').cancel('Cancel')).then(() => {
          project.$delete({ name: project.name }, () => this.projects.splice(this.projects.indexOf(project), 1));
        }, angular.noop);
      };
    });
  </script>
</body>
`;
const MODULES = ['', '-animate', '-aria', '-messages', '-resource'].map((part) => `angular${part}@1.8.3`);
const named = (token, { data }) =>
  JSON.parse(readFileSync(join(data, 'projects.json'), 'utf8')).filter((one) => one.name === token);
const created = (token, it) => named(token, it).some((one) => one.type === 'Website');

async function open({ step, origin, data }, ...names) {
  const projects = ['Atlas', ...names].map((name) => ({ name, type: 'Application', shared: false }));
  writeFileSync(join(data, 'projects.json'), JSON.stringify(projects));
  await step({ op: 'goto', url: origin });
}
async function create(it, ...names) {
  await open(it, ...names);
  await it.step({ op: 'fill', target: 'textbox "Name"', text: it.token });
  await it.step({ op: 'select', target: 'css=md-select', option: 'Website' });
  return { op: 'click', target: 'button "Create"' };
}

export default {
  faults: ['http-500', 'reset'],
  install: ({ npm, installed }) => npm(installed, ...MODULES, 'angular-material@1.2.5', 'express@5.1.0'),
  start({ serve, installed, data, port }) {
    writeFileSync(join(data, 'server.cjs'), SERVER);
    writeFileSync(join(data, 'index.html'), PAGE);
    const env = { NODE_PATH: join(installed, 'node_modules'), PORT: port };
    return serve(port, process.execPath, ['server.cjs'], { cwd: data, env });
  },
  writes: [
    { name: 'create', prepare: (it) => create(it), landing_ms: 1000, landed: created },
    {
      name: 'share',
      prepare: async (it) => (await open(it, it.token), { op: 'click', target: `Share ${it.token}` }),
      landing_ms: 1000,
      landed: (token, it) => named(token, it)[0].shared,
    },
    {
      name: 'delete',
      async prepare(it) {
        await open(it, it.token);
        await it.step({ op: 'click', target: `button "Remove ${it.token}"` });
        return { op: 'click', target: 'button "Delete"' };
      },
      landing_ms: 1000,
      landed: (token, it) => !named(token, it).length,
    },
    { name: 'twin', refused: true, prepare: (it) => create(it, it.token), landing_ms: 1000, landed: created },
  ],
};
