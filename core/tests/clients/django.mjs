// Django's admin on a fresh database.
import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

export const PASSWORD = 'tide & lantern/47';
const VENV = join(import.meta.dirname, '../../../target/test-tools/venv');
export const PYTHON = join(VENV, process.platform === 'win32' ? 'Scripts/python.exe' : 'bin/python');

export async function startDjango(context) {
  const folder = mkdtempSync(join(tmpdir(), 'django-'));
  const script = join(import.meta.dirname, '../apps/servers/django_admin.py');
  const django = spawn(PYTHON, ['-B', script, folder, 'admin', PASSWORD], { stdio: ['pipe', 'pipe', 'inherit'] });
  django.on('exit', () => rmSync(folder, { recursive: true }));
  context.after(() => django.stdin.end());
  const lines = createInterface(django.stdout)[Symbol.asyncIterator]();
  const origin = (await lines.next()).value;
  const sql = async (query) => (django.stdin.write(`${query}\n`), JSON.parse((await lines.next()).value));
  return { origin, admin: `${origin}/admin/`, sql };
}
