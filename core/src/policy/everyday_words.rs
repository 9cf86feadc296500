//! The words by which a control or a request is known to be everyday, or to have something at stake.
//!
//! Each list has commas between its phrases. A word that is missing from those of everyday things makes a person be asked.

/// They say what they do, and that is slight whatever it is done to.
pub(super) const LIGHT_VERBS: &str = "search, find, filter, sort, look up, lookup, load, show, hide, view, viewed, open, \
    expand, collapse, refresh, reload, preview, previous, back, skip, mark, star, unstar, like, unlike, favorite, favourite, \
    bookmark, pin, unpin, follow, unfollow, watch, unwatch, vote, upvote, tag, label, categorize, rename, reorder, copy, \
    make a copy, duplicate, download, export, print, select, dismiss, snooze, mute, unmute, archive, calculate, estimate, \
    compare, translate, format, validate, lint, test, summarize, recalculate, flag, track, check, undo, remember, remind, got it, not now, \
    no thanks, maybe later, sign in, log in, login, stay signed in, sign out, log out, logout, not interested, finish later, \
    older, newer, more, go to, add to, save for later, save draft, save as draft, clear filter, clear filters, \
    reset filters, remove filter, remove from cart, start timer, stop timer, clock in, clock out, assign, \
    suchen, filtern, zurück, anmelden, abmelden, markieren, merken, anzeigen, in den warenkorb, rechercher, filtrer, \
    se connecter, marquer, afficher, buscar, filtrar, iniciar sesión, entrar, consultar, marcar, ver, cerca, zoeken, найти, \
    検索, ログイン, カート, 既読, お気に入り, 下書き, 搜索, 登录, 검색";
/// What an RPC that only reads is called. On a control, "Get" buys and "List" sells.
pub(super) const READING_VERBS: &str = "get, list, fetch, describe, count";
/// They are everyday unless the form, the dialog or the request has something at stake.
pub(super) const GENERAL_VERBS: &str = "save, add, create, new, update, edit, change, set, apply, attach, upload, move, \
    clear, next, continue, done, keep, choose, complete, switch, log, review, checkout, check out, proceed, \
    speichern, hinzufügen, hinzufuegen, weiter, aktualisieren, erstellen, übernehmen, anlegen, \
    enregistrer, ajouter, suivant, continuer, mettre à jour, créer, appliquer, \
    guardar, añadir, agregar, siguiente, continuar, actualizar, crear, aplicar, \
    salva, aggiungi, salvar, adicionar, opslaan, toevoegen, сохранить, добавить, \
    保存, 追加, 次へ, 更新, 作成, 添加, 下一步, 저장, 추가";
/// A request about one of these is everyday, whatever its control says.
pub(super) const SLIGHT_SUBJECTS: &str = "query, filter, filters, suggest, autocomplete, entwurf, brouillon, borrador, draft, drafts, autosave, cart, \
    basket, warenkorb, panier, carrito, coupon, wishlist, watchlist, playlist, favorites, bookmarks, saved, preferences, \
    prefs, user setting, theme, locale, language, layout, consent, cookie, cookies, signin, keepalive, seen, read, step, \
    wizard, note, notes, todo, todos, task, tasks, labels, tags, reactions, progress, reports, subtasks, notifications, feedback, \
    templates, signature, pins, ping";

/// So is one that has one of these anywhere in its path.
pub(super) const SLIGHT_PLACES: &str = "cart, basket, wishlist, draft, drafts, prefs, preferences, subtasks";

/// Money, access, other people, and systems that are in use.
pub(super) const STAKES: &str = "owner, ownership, role, roles, permission, permissions, policy, policies, iam, member, \
    members, membership, collaborator, collaborators, invitation, invitations, access, token, tokens, key, keys, secret, \
    secrets, password, credentials, mfa, 2fa, two factor, two step, sso, security, protection, protections, webhook, \
    webhooks, forward, forwarding, dns, zones, firewall, cluster, clusters, plugin, production, prod, public, publicly, live, \
    payroll, payrolls, salary, payment, payments, autopay, payout, payouts, payee, payees, beneficiary, beneficiaries, bank, \
    deposit, billing, budget, budgets, limit, limits, subscription, subscriptions, charges, refunds, transfers, paid, \
    visibility, delegate, delegates, impersonate, recovery, retention, single sign on, deployment, power, merge";
/// The same, but only where a person reads them. A path under `/admin` or `/users` is no sign of anything.
pub(super) const SPOKEN_STAKES: &str = "admin, administrator, everyone, permanently, bulk, will be, cannot be undone, \
    can t be undone, subscribers, guests, employee, per month, each month";
/// The starts of words, as a request may have them in any form: `terminations`, `dodelete`.
pub(super) const RISKY_STEMS: [&str; 8] =
    ["delet", "terminat", "cancel", "donat", "enrol", "deactivat", "suspen", "withdraw"];
