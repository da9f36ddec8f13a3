site_name: Tallybook manual
site_url: https://tallybook.example/
site_description: How to keep a club's accounts with Tallybook.
theme:
  name: material
  font: false
markdown_extensions:
  - admonition
  - toc:
      permalink: true
nav:
  - index.md
  - install.md
  - editor.md
  - banks.md
  - reports.md
  - shortcuts.md
