import { join } from 'node:path';
import { click, fill, goto, select } from '../rig/job-kit.mjs';

const sql = ({ run, data }, query) =>
  run('mariadb', ['--no-defaults', '-S', join(data, 'db.sock'), '-Ne', query]).trim();

export default {
  steps: ({ origin, token }) => [
    goto(`${origin}/wp-admin/edit-tags.php?taxonomy=category`),
    fill('textbox "Name"', `Topic ${token}`),
    fill('textbox "Description"', 'News from the shop'),
    select('Parent Category', 'None'),
    click('button "Add New Category"'),
    goto(`${origin}/wp-admin/post-new.php`),
    fill('textbox "Add title"', `Post ${token}`),
    click('button "Save draft"'),
    click({ role: 'button', name: 'Publish', exact: true }),
    click({ role: 'button', name: 'Publish', exact: true, within: 'css=.editor-post-publish-panel' }),
  ],
  others: { 'News from the shop': 'Recipes & more' },
  refused: { 'Topic TOKEN': 'Uncategorized' },
  faults: ['http-500', 'reset'],
  landed: (it) =>
    sql(it, `select post_status from wp.wp_posts where post_title = 'Post ${it.token}'`).includes('publish'),
};
