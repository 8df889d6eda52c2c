"""Turn pages and their verdicts into HTML. `build` is the way in; nothing here knows MkDocs."""
