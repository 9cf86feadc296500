version: 1
description: Adds several cooks
inputs:
  site: { type: url }
  names: { type: list }
  note: { default: "a/b $1 \"c\"\n" }
start: "{{site}}/?note={{note}}"
preconditions:
  - visible: heading "Team"
steps:
  - { op: click, target: Accept cookies, timeout_ms: 200, on_fail: continue }
  - op: assert_that
    text: Open for business
    on_fail:
      - { op: switch_tab, tab: "{{first_tab}}" }
  - for_each: "{{names}}"
    as: name
    steps:
      - { call: hire, inputs: { who: "{{name}}", job: Cook } }
  - { call: hire, id: boss, inputs: { who: Boss } }
  - { op: describe, id: heading, target: { css: h1 } }
success:
  - text: Added Boss
outputs:
  said: "{{boss.said}}"
  tag: "{{heading.tag}} on {{heading.verify.url}}"
