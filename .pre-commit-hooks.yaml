- id: kenzan
  name: kenzan
  description: Check the mathematics in Markdown pages and notebooks
  entry: kenzan check
  language: python
  files: \.(md|ipynb)$
  require_serial: true
