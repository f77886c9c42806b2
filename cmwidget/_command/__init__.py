"""The `cmwidget` command: a file in, and a report, figures and an exit status out."""
