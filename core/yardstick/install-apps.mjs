// Installs the apps ahead of a run, which would otherwise install each as it comes to it.
// Usage: node install-apps.mjs [APP...]
import { appNames, install, loadApp } from './rig/running-app.mjs';

for (const name of appNames(process.argv.slice(2))) await install(name, await loadApp(name));
