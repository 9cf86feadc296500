version: 1
inputs:
  leaver: {type: text, default: Bob}
  site: {type: url, default: SITE}
  name: {type: text, default: Ada}
  role: {type: text, default: Cook}
steps:
  - op: goto
    url: "{{site}}"
  - op: fill
    target: {role: textbox, name: Name, around: [Team]}
    text: "{{name}}"
  - op: select
    target: {role: combobox, name: Role, around: [Team]}
    option: "{{role}}"
  - op: click
    target: {role: button, name: Add, around: [Team]}
    expect: {pattern: "^Added {{name}} as number 0*[1-9]\\S*$"}
  - op: click
    target: {role: button, name: Remove, under: Team, near: ["first: {{leaver}}"]}
  - op: handle_dialog
    answer: accept
    question: Sure?
    expect: {request: {method: POST, url: "*/api/remove"}, gone: {role: button, name: Remove, under: Team, near: ["first: {{leaver}}"]}}
