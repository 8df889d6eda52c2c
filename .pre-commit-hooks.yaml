- id: kenzan
  name: kenzan
  description: Check the mathematics in changed pages and notebooks, and in the pages that use them
  entry: kenzan check --affected
  language: python
  files: (?i)(\.(md|markdown|mdown|mkdn|mkd|ipynb)|(^|/)mkdocs\.ya?ml)$
  always_run: true  # a deleted page, or a changed snippet, is in no list of files
  require_serial: true
