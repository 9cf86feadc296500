// The words by which a cookie banner or an advertising popup is known, and those on its controls.

export const COOKIES = /cookie|çerez|ciastecz|kakor|eväste|sütik|куки|クッキー|쿠키|information on a device/i;
export const CONSENT =
  /\b(we|site|website|partners)\b[^.]{0,60}\b(uses?|sets?|stores?)\b|privacy|consent|cookie (policy|preferences|settings)|\btracking|experience|analy|necessary|essential|verwend|nutz|datenschutz|utili[sz]|usa(mos)?\b|gebruik|korzysta|używa|använd|использ|使用|사용/i;
export const ADVERT = /newsletter|mailing list|\d ?% off|get the app|download (the|our) app/i;
/** What a box may have the user agree to besides cookies. */
export const TERMS =
  /\bterms\b|\bconditions\b|\b(1[368]|21) ?(\+|years|or (older|over))|\b(over|least) (1[368]|21)\b|\b(legal|of) age\b|\bagb\b|bedingungen|jahre alt|términos|condiciones|condizioni|termos|voorwaarden|услови|規約|条款|약관/i;
/** A sentence with one of these binds the user to what it speaks of. */
export const AGREEMENT = /\b(you|i) (also )?(agree|accept|confirm|certify|declare|acknowledge|authori[sz]e|waive)\b/i;
/** A box with such a button is asking about the user's own work. */
export const APP_BUTTON = /^(approve|cancel|confirm|delete|remove|abbrechen|annuler|cancelar)$/i;
/** The only refusals that an advertisement is left by. "Reject" and "Decline" may decide something. */
export const NO_THANKS = /^(no,? thank|not now|maybe later|nein,? danke|non,? merci|no,? gracias)/i;

const OF_COOKIES = String.raw`( (all|everything|optional|additional|non-?essential|unnecessary|analytics|tracking|cookies|and|&|close|continue))*[.!]?$`;

const anyOf = (/** @type {string[]} */ ...patterns) => new RegExp(patterns.join('|'), 'i');

/** What the controls of each kind say. The kind that gives the least consent comes first. */
export const DISMISSALS = {
  decline: anyOf(
    NO_THANKS.source,
    `^(i )?(reject|decline|deny|refuse|disagree|opt[ -]out|do(n['’]t| not) (accept|agree|allow|consent))${OF_COOKIES}`,
    '(only|just) (the |strictly )*(necessary|essential|required)|(necessary|essential|required)( cookies)? only',
    '^(accept|allow|use) (strictly )?(necessary|essential)|without (accepting|agreeing)',
    'ablehnen|nicht (zustimmen|akzeptieren)|nur (notwendige|erforderliche|essen[zt]ielle)|refuser|sans accepter',
    'rechazar|no acept|solo (las )?necesari|rifiuta|rejeitar|recusar|weiger|alleen noodzakelijk|odrzu|avvisa',
    'отклонить|拒否|拒绝|거부|同意しない|不同意',
  ),
  save: /^(save|confirm|allow|accept)( my| current)? (choices|preferences|settings|selection|selected)|^save( and \w+)?$|^auswahl (speichern|bestätigen)|^(enregistrer|guardar)(?!.*\b(tout|tod[ao]s))/i,
  settings:
    /^(manage|customi[sz]e|more options)|(settings|preferences|einstellungen|anpassen|paramétrer|personnaliser|configurar)$/i,
  close:
    /^(close|dismiss|schließen|fermer|cerrar|chiudi|sluiten|閉じる|关闭)( (this )?(banner|dialog|popup|modal|notice|message))?$|^[x×✕✖]$/i,
  accept: anyOf(
    `^(i |yes, i )?(accept|agree|allow|understand|got it|ok|okay|continue)${OF_COOKIES}`,
    'akzeptieren|zustimmen|verstanden|accepter|aceptar|accetta|aceitar|accepteren|akceptuj|принять|同意|接受|동의',
  ),
};
