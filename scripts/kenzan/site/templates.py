"""Keep the theme's compiled templates between builds. Compiling them is a quarter of a rebuild."""

from jinja2.bccache import Bucket, BytecodeCache

from kenzan.checking.store import Store, digest


class CompiledTemplates(BytecodeCache):
    """Jinja itself refuses an entry whose source or Python has changed."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def load_bytecode(self, bucket: Bucket) -> None:
        if kept := self._store.get(digest("template", bucket.key)):
            bucket.bytecode_from_string(kept)

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._store.put(digest("template", bucket.key), bucket.bytecode_to_string())
