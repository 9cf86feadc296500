version: 1
targets:
  name:
    role: textbox
    name: Name
    under: ""
  add:
    role: button
    name: Add
    under: ""
