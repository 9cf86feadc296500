// WordPress: the React block editor over a REST API, and the older jQuery admin pages.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

const PASSWORD = 'yardstick-pass-1';
const sql = ({ run, data }, query) =>
  run('mariadb', ['--no-defaults', '-S', join(data, 'db.sock'), '-Ne', query]).trim();
const php = ({ run, installed, data }, code, first = '') =>
  run('php', ['-r', `${first} require '${installed}/site/wp-load.php'; ${code}`], {
    env: { ...process.env, WP_DATA: data },
  });
const has = (it, rows) => sql(it, `select count(*) from wp.wp_${rows}`) !== '0';
const open = ({ step, origin }, page) => step({ op: 'goto', url: `${origin}/wp-admin/${page}`, timeout_ms: 30_000 });

/** Lists a new post that is named by the token, with its row's actions showing. */
async function postRow(it) {
  php(it, `wp_insert_post(['post_title' => '${it.token}', 'post_status' => 'publish', 'post_author' => 1]);`);
  await open(it, `edit.php?s=${it.token}`);
  await it.step({ op: 'hover', target: `link "“${it.token}” (Edit)"` });
}
async function category(it, name) {
  await open(it, 'edit-tags.php?taxonomy=category');
  await it.step({ op: 'fill', target: 'textbox "Name"', text: name });
  return { op: 'click', target: 'button "Add New Category"' };
}

export default {
  faults: ['http-500', 'reset', 'signed-out'],
  install({ apt, run, installed }) {
    apt('mariadb-server', 'php-cli', 'php-mysql', 'wordpress', 'wordpress-theme-twentytwentythree');
    // A copy that takes its settings from the data folder.
    run('cp', ['-rLT', '/usr/share/wordpress', join(installed, 'site')]);
    writeFileSync(
      join(installed, 'site/wp-config.php'),
      "<?php require getenv('WP_DATA') . '/config.php'; $table_prefix = 'wp_'; require_once ABSPATH . 'wp-settings.php';",
    );
  },
  async start(it) {
    const { run, serve, freePort, installed, data, port, origin } = it;
    const [db, dbPort] = [['--no-defaults', '--user=root', `--datadir=${data}/db`], await freePort()];
    run('mariadb-install-db', [...db, '--skip-test-db']);
    const stopDb = await serve(dbPort, 'mariadbd', [
      ...db,
      '--bind-address=127.0.0.1',
      `--port=${dbPort}`,
      `--socket=${data}/db.sock`,
    ]);
    sql(it, 'create database wp');
    const settings = {
      DB_NAME: 'wp',
      DB_USER: 'root',
      DB_PASSWORD: '',
      DB_HOST: `localhost:${data}/db.sock`,
      WP_HOME: origin,
      WP_SITEURL: origin,
      WP_HTTP_BLOCK_EXTERNAL: true,
      DISABLE_WP_CRON: true,
      AUTOMATIC_UPDATER_DISABLED: true,
    };
    writeFileSync(
      join(data, 'config.php'),
      `<?php foreach (json_decode('${JSON.stringify(settings)}') as $name => $value) define($name, $value);`,
    );
    php(
      it,
      `require ABSPATH . 'wp-admin/includes/upgrade.php';
      add_filter('pre_http_request', fn() => new WP_Error('offline'));
      wp_install('Yardstick', 'ada', 'ada@example.test', false, '', '${PASSWORD}');
      update_option('upload_path', '${data}/uploads');
      update_option('upload_url_path', '${origin}/uploads');
      update_option('show_avatars', 0);
      update_user_meta(1, 'wp_persisted_preferences', ['core/edit-post' => ['welcomeGuide' => false], '_modified' => date('c')]);`,
      "define('WP_INSTALLING', true); function wp_mail() {}",
    );
    const stop = await serve(port, 'php', ['-S', `127.0.0.1:${port}`, '-t', join(installed, 'site')], {
      env: { WP_DATA: data, PHP_CLI_SERVER_WORKERS: '4' },
    });
    return () => Promise.all([stop(), stopDb()]);
  },
  async signIn({ ask, origin }) {
    const { verify } = await ask({ op: 'goto', url: `${origin}/wp-admin/tools.php`, timeout_ms: 30_000 });
    if (!verify.url.includes('wp-login')) return;
    await ask({ op: 'fill', target: 'css=#user_login', text: 'ada' });
    await ask({ op: 'fill', target: 'css=#user_pass', text: PASSWORD, submit: true, timeout_ms: 30_000 });
  },
  writes: [
    {
      name: 'save-draft',
      async prepare(it) {
        await open(it, 'post-new.php');
        await it.step({ op: 'fill', target: 'textbox "Add title"', text: it.token });
        return { op: 'click', target: 'button "Save draft"' };
      },
      landed: (token, it) => has(it, `posts where post_title = '${token}'`),
    },
    {
      name: 'quick-edit',
      async prepare(it) {
        await postRow(it);
        await it.step({ op: 'click', target: `button "Quick edit “${it.token}” inline"` });
        await it.step({ op: 'fill', target: 'textbox "Title"', text: `${it.token} new` });
        return { op: 'click', target: 'button "Update"' };
      },
      landed: (token, it) => has(it, `posts where post_title = '${token} new'`),
    },
    {
      name: 'trash',
      prepare: async (it) => (await postRow(it), { op: 'click', target: `link "Move “${it.token}” to the Trash"` }),
      landed: (token, it) => has(it, `posts where post_title = '${token}' and post_status = 'trash'`),
    },
    {
      name: 'unapprove',
      async prepare(it) {
        sql(it, "update wp.wp_comments set comment_approved = '1'");
        await open(it, 'edit-comments.php');
        await it.step({ op: 'hover', target: 'Hi, this is a comment' });
        return { op: 'click', target: 'button "Unapprove this comment"' };
      },
      landed: (_, it) => has(it, "comments where comment_approved = '0'"),
    },
    {
      name: 'category',
      prepare: (it) => category(it, it.token),
      landed: (token, it) => has(it, `terms where name = '${token}'`),
    },
    {
      name: 'twin-category',
      refused: true,
      prepare: (it) => category(it, 'Uncategorized'),
      landed: (_, it) => has(it, "terms where name = 'Uncategorized' and term_id > 1"),
    },
  ],
};
