version: 1
inputs:
  site: {type: url, default: http://127.0.0.1:8417}
  name: {type: text, default: Eve}
steps:
  - op: goto
    url: "{{site}}"
    expect: {url: "*/"}
  - op: fill
    target: {role: textbox, name: Name, under: ""}
    text: "{{name}}"
  - op: click
    target: {role: button, name: Add, under: ""}
    expect: {visible: {role: textbox, name: Name}}
