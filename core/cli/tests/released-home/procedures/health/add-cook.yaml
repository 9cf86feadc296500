version: 1
digest: c55cde48e61bbd9505be0bbd7072ca42289f741a12ab472090cd8c924f413c7d
health:
  status: draft
  successes: 1
  mended: 0
  stops: 0
  clean_runs: 1
  last_run: "2027-01-02T10:49:17Z"
