version: 1
description: Adds one person to the team
inputs:
  who: { type: text }
  job: { choices: [Clerk, Cook], default: Clerk }
steps:
  - op: fill_form
    fields:
      - { target: Name, text: "{{who}}" }
      - { target: Role, option: "{{job}}" }
  - op: click
    target: { role: button, name: Add, under: Team }
    expect: { text: "Added {{who}}" }
    risky: true
  - { op: text, id: said, target: "css=#said" }
outputs:
  said: "{{said.text}}"
